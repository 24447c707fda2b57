create table if not exists stored_vector_sets (
    vector_set varchar not null,
    file varchar not null,
    dimensions integer not null,
    n_words bigint not null,
    n_words_in_file bigint not null,
    stored_at timestamp not null
);

comment on table stored_vector_sets is 'One row per named set of static word vectors.';
