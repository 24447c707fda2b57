-- The rows that word vectors add to the table of scores.
create or replace temp view static_method_scores as
with cosines as (
    select
        'static:' || static_scores.vector_set as method,
        static_scores.compound,
        static_scores.modifier,
        static_scores.head,
        static_estimates.target,
        static_scores.score
    from static_scores
    inner join static_estimates using (estimate)
    union all
    -- Most files have no vector for an open compound, and then this is all that they offer.
    select
        'static-words:' || vector_set as method,
        compound,
        modifier,
        head,
        'compound' as target,
        static_cosine(modifier_vector, head_vector) as score
    from compound_vectors
)

select
    method_id(null, cosines.method) as method_id,
    rated_compounds.rating_set,
    cosines.target,
    compound,
    cosines.score
from cosines
inner join rated_compounds using (compound, modifier, head)
where cosines.score is not null;
