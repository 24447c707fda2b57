-- The two methods that each set of word vectors gives. They score the rated compounds.
create or replace temp view static_methods as
with named as (
    select
        unnest(['static:', 'static-words:']) || vector_set as method,
        unnest([
            'Takes the cosine of the compound''s word vector with the vectors of its two words.',
            'Takes the cosine of the modifier''s word vector with the head''s.'
        ]) as description,
        file as source,
        stored_at::varchar as revision
    from stored_vector_sets
)

select
    method_id(null, method) as method_id,
    *,
    'static' as kind,
    (select any_value(paper_estimates.scale) from paper_estimates) as scale,
    false as reads_ratings,
    []::varchar[] as fitted_on,
    false as is_cross_validated,
    true as is_listed,
    md5(concat(revision, (
        select string_agg(sets.rating_set || sets.digest order by sets.rating_set)
        from stored_rating_sets as sets
    ))) as fingerprint
from named;
