create or replace view resample_correlations as
select
    * exclude (level, subset, n_items),
    n_items as n_compounds
from stored_correlations
where resample > 0 and pooling != 'concat';

comment on view resample_correlations is 'One row per draw of 10 sequences, setting and target.';
