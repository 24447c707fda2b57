-- One run's settings but for their estimate, numbered from 0 by the tie rule of `ranked_settings`.
with readings as (
    select distinct
        first_layer,
        last_layer,
        pooling,
        min_length,
        n_sequences,
        aggregation
    from stored_scores
    where run = $run and resample = $resample and (pooling = 'concat') = $concatenated
)

select
    *,
    row_number() over (
        order by n_sequences, min_length, last_layer - first_layer, first_layer, pooling, aggregation
    ) - 1 as reading
from readings
order by reading;
