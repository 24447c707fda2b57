create or replace view correlations as
select
    * exclude (level, subset, resample, n_items),
    n_items as n_compounds
from stored_correlations
where level = 'compound' and subset = 'all' and resample = 0 and pooling != 'concat';

comment on view correlations is 'One row per setting of the grid, rating set and target: Spearman''s rho.';
