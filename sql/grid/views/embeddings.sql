create or replace view embeddings as
select
    stored_sequences.run,
    stored_sequences.compound,
    stored_sequences.sequence,
    stored_vectors.role,
    stored_vectors.layer,
    stored_vectors.n_pieces,
    stored_vectors.vector
from stored_vectors
inner join stored_sequences
    on
        stored_vectors.compound = stored_sequences.compound
        and stored_vectors.vector_key = stored_sequences.vector_key
where stored_sequences.run in (
    select stored_runs.run from stored_runs
    where stored_runs.has_vectors
);

comment on view embeddings is 'One row per sequence, role and layer: the mean of the role''s subwords.';
