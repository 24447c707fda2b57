-- Spearman's rho over single sentences, for the spans that begin at one layer.
insert into stored_sentence_correlations by name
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
    $first_layer as first_layer,
    unnest(setting),
    judgement as target,
    rho,
    n_items as n_sentences
from rank_correlations('scored', 'rated');
