-- The 19 scores of each reading and compound that the caller has numbered.
select
    grid_readings.reading,
    grid_items.item,
    columns('-')
from stored_scores
inner join grid_readings using (first_layer, last_layer, pooling, min_length, n_sequences, aggregation)
inner join grid_items using (compound)
where stored_scores.run = $run and stored_scores.resample = $resample;
