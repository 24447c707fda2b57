-- One run's settings but for their estimate, numbered from 0 in the order in which they win ties.
with readings as (
    select distinct
        first_layer,
        last_layer,
        pooling,
        min_length,
        n_sequences,
        aggregation,
        '' as estimate
    from stored_scores
    where
        run = $run and resample = $resample and (pooling = 'concat') = $concatenated and $level = 'compound'
    union all by name
    select distinct
        layer_spans.first_layer,
        layer_spans.last_layer,
        unnest(['avg', 'sum']) as pooling,
        paper_settings.min_length,
        1 as n_sequences,
        paper_settings.aggregation,
        '' as estimate
    from layer_spans
    inner join paper_settings using (run)
    where run = $run and $level = 'sentence'
)

select
    * exclude (estimate),
    row_number() over (order by tie_order(readings)) - 1 as reading
from readings
order by reading;
