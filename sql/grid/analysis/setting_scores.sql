-- One setting's score for each rated compound or sentence, or NULL.
with chosen as (
    select * from item_estimates($level)
    where
        run = $run and resample = 0 and first_layer = $first_layer and last_layer = $last_layer
        and pooling = $pooling and min_length = $min_length and n_sequences = $n_sequences
        and aggregation = $aggregation
)

select scored.score::double as score
from rated_items
left join by_estimate('chosen') as scored
    on
        rated_items.compound = scored.compound and coalesce(rated_items.sequence, '') = scored.sequence
        and scored.estimate = $estimate
where rated_items.rating_set = $rating_set and rated_items.level = $level and rated_items.target = $target
order by rated_items.item;
