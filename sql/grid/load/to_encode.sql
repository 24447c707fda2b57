-- Lists the passages that a load has yet to encode. A passage is done if it has vectors, or if the load has
-- scored its compound and then dropped the vectors.
create or replace temp table to_encode as
with dropped as (
    select distinct compound
    from stored_pieces
    inner join stored_runs using (run)
    where not has_vectors
)

select
    row_number() over (order by compound, min(position)) as place,
    compound,
    vector_key,
    any_value(passage) as passage
from stored_sequences
anti join published_keys using (vector_key)
anti join stored_vectors using (vector_key)
anti join dropped using (compound)
group by compound, vector_key
order by place;

-- A scored compound is listed again if it shared the vectors of a run that has since been removed. Its
-- results are deleted, so that it is scored again.
delete from stored_pieces
where compound in (select to_encode.compound from to_encode);

delete from stored_cosines
where compound in (select to_encode.compound from to_encode);

delete from stored_scores
where compound in (select to_encode.compound from to_encode);
