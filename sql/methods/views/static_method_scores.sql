create or replace view static_method_scores as
with cosines as (
    select
        'static:' || vector_set as method,
        compound,
        modifier,
        head,
        case estimate when 'cos(c,h)' then 'head' when 'cos(c,m)' then 'modifier' else 'compound' end
            as target,
        score
    from static_scores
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
    rated_compounds.rating_set,
    cosines.method,
    cosines.target,
    compound,
    cosines.score
from cosines
inner join rated_compounds using (compound, modifier, head);

comment on view static_method_scores is 'One row per rated compound, target and method of a vector set.';
