-- The cosines of static vectors beside each run's best setting, on every rating set and target.
-- The best setting is chosen on the ratings that it is scored on, and the rows may cover different compounds.
select
    rating_set,
    target,
    'static' as kind,
    vector_set as source,
    estimate,
    rho,
    n_compounds
from static_correlations
union all
select
    rating_set,
    target,
    'best setting' as kind,
    run as source,
    estimate,
    rho,
    n_compounds
from ranked_settings
where place = 1
order by rating_set asc, target asc, rho desc, source asc, estimate asc;
