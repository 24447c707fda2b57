create table if not exists stored_word_vectors (
    vector_set varchar not null,
    -- The order in the file, where frequent words usually come first.
    position integer not null,
    word varchar not null,
    vector float[] not null
);

comment on table stored_word_vectors is 'One row per word of a vector set.';
