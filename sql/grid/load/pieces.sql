-- How each sequence of a batch was tokenized.
select
    $run as run,
    compound,
    sequence,
    n_pieces[1] as modifier_pieces,
    n_pieces[2] as head_pieces,
    windowed
from batch;
