create or replace view parameter_summary as
with grid as (select * from correlations)

select
    run,
    rating_set,
    target,
    parameter,
    value,
    count(rho) as n_settings,
    exact_mean(rho) as mean_rho,
    min(rho) as min_rho,
    max(rho) as max_rho,
    quantile_cont(rho, [0.25, 0.5, 0.75]) as quartiles
from by_parameter('grid')
group by run, rating_set, target, parameter, value;

comment on view parameter_summary is 'One row per target and value of a parameter (Tables 3 to 7, Figure 5).';
