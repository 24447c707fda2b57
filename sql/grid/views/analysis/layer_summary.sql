create or replace view layer_summary as
select
    run,
    rating_set,
    target,
    first_layer,
    last_layer,
    exact_mean(rho) as mean_rho,
    min(rho) as min_rho,
    max(rho) as max_rho
from correlations
group by run, rating_set, target, first_layer, last_layer;

comment on view layer_summary is 'One row per target and layer span: rho over its settings (Figures 1, 4).';
