-- One setting's score for each rated compound or sentence, or NULL.
with scored as (
    select
        compound,
        null as sequence,
        score
    from scores
    where
        run = $run and first_layer = $first_layer and last_layer = $last_layer and pooling = $pooling
        and min_length = $min_length and n_sequences = $n_sequences and aggregation = $aggregation
        and estimate = $estimate and $level = 'compound'
    union all
    select
        compound,
        sequence,
        score
    from sequence_scores
    where
        run = $run and first_layer = $first_layer and last_layer = $last_layer and pooling = $pooling
        and estimate = $estimate and $level = 'sentence'
)

select scored.score::double as score
from rated_items
left join scored
    on rated_items.compound = scored.compound and rated_items.sequence is not distinct from scored.sequence
where rated_items.rating_set = $rating_set and rated_items.level = $level and rated_items.target = $target
order by rated_items.item;
