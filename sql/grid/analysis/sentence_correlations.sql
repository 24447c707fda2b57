-- Spearman's rho over single sentences, for the spans that begin at one layer.
insert into stored_correlations by name
with scored as (
    select
        { last_layer: last_layer, pooling: pooling, estimate: estimate } as setting,
        sequence || compound as item,
        score
    from sequence_scores
    where run = $run and first_layer = $first_layer
),

rated as (
    select
        target as judgement,
        sequence || compound as item,
        rating
    from stored_ratings
    where rating_set = $rating_set and sequence is not null
)

select
    $run as run,
    $rating_set as rating_set,
    'sentence' as level,
    'all' as subset,
    0 as resample,
    $first_layer as first_layer,
    unnest(correlated.setting),
    paper_estimates.min_length,
    1 as n_sequences,
    paper_estimates.aggregation,
    paper_estimates.target,
    correlated.rho,
    correlated.n_items
from rank_correlations('scored', 'rated') as correlated
inner join paper_estimates on correlated.judgement = paper_estimates.target;
