-- A batch's share of each sample's type-level vectors. A large sample's shares come from many batches.
select
    batch_vectors.role,
    batch_vectors.layer,
    unnest(
        pool_samples(list({
            samples: batch_sequences.sample_ids,
            n_pieces: batch_vectors.n_pieces,
            vector: batch_vectors.vector
        })),
        max_depth := 2
    )
from batch_vectors
inner join batch_sequences using (vector_key)
group by batch_vectors.role, batch_vectors.layer;
