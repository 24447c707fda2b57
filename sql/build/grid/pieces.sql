-- How each sequence of a batch was tokenized.
select
    $run as run,
    batch_sequences.compound,
    batch_sequences.sequence,
    coalesce(max(batch_vectors.n_pieces) filter (where batch_vectors.role = 'modif'), 0) as modifier_pieces,
    coalesce(max(batch_vectors.n_pieces) filter (where batch_vectors.role = 'head'), 0) as head_pieces,
    bool_or(batch_vectors.windowed) as windowed
from batch_vectors
inner join batch_sequences using (vector_key)
group by batch_sequences.compound, batch_sequences.sequence;
