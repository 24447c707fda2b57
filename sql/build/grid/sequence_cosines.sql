-- The ten cosines of every span in `layer_spans`, for each sequence of a batch.
with by_passage as (
    select
        vector_key,
        unnest(
            cosines_of_spans(list({ role: role, layer: layer, n_pieces: n_pieces, vector: vector }), $spans),
            max_depth := 2
        )
    from batch_vectors
    group by vector_key
)

select
    $run as run,
    batch_sequences.compound,
    batch_sequences.sequence,
    by_passage.* exclude (vector_key)
from by_passage
inner join batch_sequences using (vector_key);
