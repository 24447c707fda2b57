-- The stored vectors of a batch. The range of compounds lets DuckDB skip all other row groups.
select * from stored_vectors
where
    compound between $first_compound and $last_compound
    and vector_key in (select batch_sequences.vector_key from batch_sequences);
