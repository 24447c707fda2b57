create table if not exists stored_vectors (
    -- Rows are written in order of compound, so a filter on it skips the rest of the table.
    compound varchar not null,
    vector_key ubigint not null,
    role varchar not null,
    layer smallint not null,
    n_pieces integer not null,
    windowed boolean not null,
    vector float[] not null
);

comment on table stored_vectors is 'One row per encoded passage, role and layer: the mean of its subwords.';
