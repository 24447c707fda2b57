-- The 19 estimates for each representation and item that `ScoreMatrix` has numbered.
select
    representations.representation,
    items.item,
    columns('-')
from item_estimates($level) as estimates
inner join matrix_representations as representations
    using (first_layer, last_layer, pooling, min_length, n_sequences, aggregation)
inner join matrix_items as items using (compound, sequence)
where estimates.run = $run and estimates.resample = $resample;
