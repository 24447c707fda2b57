create or replace view method_sources as
with hosts as (
    select run from stored_runs
    union
    select run from leaderboards
    union
    select null as run
    where not exists (select 1 from stored_runs)
),

everywhere as (
    select * exclude (run) from stored_methods
    where run is null
    union all by name
    select
        unnest(['static:', 'static-words:']) || vector_set as method,
        'static' as kind,
        (select any_value(paper_estimates.scale) from paper_estimates) as scale,
        file as source
    from stored_vector_sets
),

of_grid as (
    select distinct
        run,
        unnest(['grid', case when has_its_layer then 'paper' end]) as method,
        'grid' as kind,
        scale
    from paper_settings
),

listed as (
    select * from stored_methods
    where run is not null
    union all by name
    select * from hosts cross join everywhere
    union all by name
    select * from of_grid
    where method is not null
)

select
    * replace (
        coalesce(reads_ratings, false) as reads_ratings,
        coalesce(fitted_on, []) as fitted_on,
        coalesce(is_default, false) as is_default
    )
from listed;

comment on view method_sources is 'One row per run and method: its kind, its scale and where it came from.';
