-- The ten cosines of every span in `layer_spans`, for each sequence of a batch.
select
    $run as run,
    compound,
    sequence,
    unnest(cosines_of_spans([vectors], n_pieces, $layers, $spans), max_depth := 2)
from batch;
