-- Numbers a run's representations (settings without their estimate) from 0, in the order that breaks ties.
with representations as (
    select distinct
        first_layer,
        last_layer,
        pooling,
        min_length,
        n_sequences,
        aggregation,
        '' as estimate
    from item_estimates($level)
    where run = $run and resample = $resample and (pooling = 'concat') = $concatenated
)

select
    * exclude (estimate),
    row_number() over (order by tie_order(representations)) - 1 as representation
from representations
order by representation;
