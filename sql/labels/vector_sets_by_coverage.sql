-- Lists the vector sets, first the one that lacks vectors for the fewest of the label set's compounds.
with missing as (
    select * from missing_vectors
    where compound in (
        select labels.compound from labels
        where labels.label_set = $label_set
    )
)

select vector_set from vector_sets
left join missing using (vector_set)
group by vector_set, vector_sets.stored_at
order by count(distinct missing.compound) asc, vector_sets.stored_at desc;
