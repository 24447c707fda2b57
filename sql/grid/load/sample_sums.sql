-- A batch's share of each sample's type-level vectors. A large sample's shares come from many batches.
select
    unnest(
        pool_samples(list({ samples: sample_ids, n_pieces: n_pieces, vectors: vectors })), max_depth := 2
    )
from batch
group by compound;
