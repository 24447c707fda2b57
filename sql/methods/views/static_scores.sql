create or replace view static_scores as
with composed as (
    select
        *,
        case
            when modifier_vector is not null and head_vector is not null
                then [pair[1] + pair[2] for pair in list_zip(modifier_vector, head_vector)]
        end as sum_vector
    from compound_vectors
)

select
    vector_set,
    compound,
    modifier,
    head,
    unnest(['cos(c,h)', 'cos(c,m)', 'cos(c,m+h)']) as estimate,
    unnest([
        static_cosine(compound_vector, head_vector),
        static_cosine(compound_vector, modifier_vector),
        static_cosine(compound_vector, sum_vector)
    ]) as score
from composed;

comment on view static_scores is
'One row per vector set, compound and cosine; NULL where a vector is missing.';
