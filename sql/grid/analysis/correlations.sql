-- Stores Spearman's rho against one rating set, at one level, for a run's settings that begin at one layer.
insert into stored_correlations by name
with chosen as (
    select * from item_estimates($level)
    where run = $run and resample = 0 and pooling != 'concat' and first_layer = $first_layer
),

scored as (
    select
        {
            last_layer: last_layer,
            pooling: pooling,
            min_length: min_length,
            n_sequences: n_sequences,
            estimate: estimate,
            aggregation: aggregation
        } as setting,
        compound || sequence as item,
        score
    from by_estimate('chosen')
),

rated as (
    select
        target as judgement,
        concat(compound, sequence) as item,
        rating
    from rated_items
    where rating_set = $rating_set and level = $level
)

select
    $run as run,
    $rating_set as rating_set,
    $level as level,
    'all' as subset,
    0 as resample,
    $first_layer as first_layer,
    unnest(setting),
    judgement as target,
    rho,
    n_items
from rank_correlations('scored', 'rated');
