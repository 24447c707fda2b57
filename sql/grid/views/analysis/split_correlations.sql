create or replace view split_correlations as
select
    run,
    rating_set,
    split_part(subset, ' ', 1) as feature,
    split_part(subset, ' ', 2) as band,
    * exclude (run, rating_set, level, subset, resample, n_items),
    n_items as n_compounds
from stored_correlations
where subset != 'all' and not starts_with(subset, 'without ');

comment on view split_correlations is 'One row per band, setting and target: rho within the band.';
