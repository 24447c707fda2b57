-- The 19 scores of each reading and sequence that the caller has numbered.
select
    grid_readings.reading,
    grid_items.item,
    columns('-')
from with_composites('stored_cosines') as estimates
inner join grid_readings using (first_layer, last_layer, pooling)
inner join grid_items using (compound, sequence)
where estimates.run = $run and $resample = 0;
