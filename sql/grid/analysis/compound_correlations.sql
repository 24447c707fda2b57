-- Spearman's rho for one run's settings that begin at one layer, against one rating set.
insert into stored_correlations by name
with chosen as (
    select * exclude (resample, n_used) from stored_scores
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
        compound as item,
        score
    from by_estimate('chosen')
),

rated as (
    select
        target as judgement,
        compound as item,
        rating
    from stored_ratings
    where rating_set = $rating_set and sequence is null
)

select
    $run as run,
    $rating_set as rating_set,
    'compound' as level,
    'all' as subset,
    0 as resample,
    $first_layer as first_layer,
    unnest(setting),
    judgement as target,
    rho,
    n_items
from rank_correlations('scored', 'rated');
