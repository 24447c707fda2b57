create or replace view split_summary as
select
    run,
    rating_set,
    target,
    feature,
    band,
    max(n_compounds) as n_compounds,
    exact_mean(rho) as mean_rho,
    min(rho) as min_rho,
    max(rho) as max_rho,
    quantile_cont(rho, [0.25, 0.5, 0.75]) as quartiles
from split_correlations
group by run, rating_set, target, feature, band;

comment on view split_summary is 'One row per band and target: rho over all settings (Figure 3).';
