create or replace view sequence_scores as
with sequence_estimates as (select * from with_composites('stored_cosines'))

select
    run,
    compound,
    sequence,
    first_layer,
    last_layer,
    pooling,
    estimate,
    score
from by_estimate('sequence_estimates');

comment on view sequence_scores is 'One row per sequence, layer span, pooling and estimate.';
