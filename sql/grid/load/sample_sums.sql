-- Sums a batch's vectors within each sample, for type-level scores. scores.sql adds up the batches' sums.
select
    unnest(
        pool_samples(list({ samples: sample_ids, n_pieces: n_pieces, vectors: vectors })), max_depth := 2
    )
from batch
group by compound;
