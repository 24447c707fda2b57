-- For each sequence of a batch: the subwords in its modifier and head, and whether it was cut to a window.
select
    $run as run,
    compound,
    sequence,
    n_pieces[1] as modifier_pieces,
    n_pieces[2] as head_pieces,
    windowed
from batch;
