create or replace view scores as
select
    run,
    compound,
    first_layer,
    last_layer,
    pooling,
    min_length,
    n_sequences,
    estimate,
    aggregation,
    score,
    n_used
from by_estimate('stored_scores')
where resample = 0 and pooling != 'concat';

comment on view scores is 'One row per compound under one setting of the grid; n_used sequences went in.';
