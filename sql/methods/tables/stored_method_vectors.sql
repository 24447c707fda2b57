create table if not exists stored_method_vectors (
    run varchar not null,
    compound varchar not null,
    -- NULL for a word on its own.
    sequence varchar,
    space varchar not null,
    -- modifier, head or context.
    role varchar not null,
    vector float[] not null
);

comment on table stored_method_vectors is 'One row per word or context in one of the methods'' spaces.';
