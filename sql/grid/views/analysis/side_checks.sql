create or replace view side_checks as
with variants as (
    select
        *,
        case when pooling = 'concat' then 'layers concatenated' else 'whole grid' end as variant
    from stored_correlations
    where resample = 0
    union all by name
    select
        *,
        subset as variant
    from stored_subset_correlations
    where starts_with(subset, 'without ')
)

select
    run,
    rating_set,
    target,
    variant,
    max(n_compounds) as n_compounds,
    count(rho) as n_settings,
    avg(rho) as mean_rho,
    min(rho) as min_rho,
    max(rho) as max_rho
from variants
group by run, rating_set, target, variant;

comment on view side_checks is 'One row per target and check: no rare or split compounds, or concatenation.';
