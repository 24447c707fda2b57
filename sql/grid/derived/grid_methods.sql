-- The two methods that each load gives.
create or replace temp view grid_methods as
with named as (
    select
        run,
        unnest(['paper', 'grid']) as method,
        unnest([
            'Reads the model''s vectors in the way that Miletić and Schulte im Walde (2023) found best, '
            || format('at layer {}.', first_layer),
            'Tries every setting, or way to read the model''s vectors, and takes the one that agrees best '
            || 'with the ratings. It chooses on half of the compounds, and is judged on the other half.'
        ]) as description,
        scale,
        has_its_layer
    from paper_settings
    where target = 'compound'
),

evaluated as (
    select
        stored_evaluations.run,
        string_agg(rating_set || stored_rating_sets.digest order by rating_set) as ratings
    from stored_evaluations
    inner join stored_rating_sets using (rating_set)
    group by stored_evaluations.run
)

select
    method_id(run, named.method) as method_id,
    run,
    named.method,
    'grid' as kind,
    named.description,
    named.scale,
    false as reads_ratings,
    []::varchar[] as fitted_on,
    named.method = 'grid' as is_cross_validated,
    named.method = 'grid' or named.has_its_layer as is_listed,
    md5(stored_runs.signature || stored_runs.max_sequences) as revision,
    md5(concat(revision, evaluated.ratings)) as fingerprint
from named
inner join stored_runs using (run)
left join evaluated using (run);
