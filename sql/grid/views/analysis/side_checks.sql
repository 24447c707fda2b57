create or replace view side_checks as
select
    run,
    rating_set,
    target,
    case
        when subset != 'all' then subset
        when pooling = 'concat' then 'layers concatenated'
        else 'whole grid'
    end as variant,
    max(n_items) as n_compounds,
    count(rho) as n_settings,
    exact_mean(rho) as mean_rho,
    min(rho) as min_rho,
    max(rho) as max_rho
from stored_correlations
where level = 'compound' and resample = 0 and (subset = 'all' or starts_with(subset, 'without '))
group by all;

comment on view side_checks is 'One row per target and check: no rare or split compounds, or concatenation.';
