create table if not exists stored_runs (
    run varchar not null,
    model varchar not null,
    revision varchar not null,
    -- These four are NULL for a run of `ncdb score`, which has no grid.
    first_layer smallint,
    last_layer smallint,
    width integer,
    precision varchar,
    has_cls boolean not null,
    has_vectors boolean not null,
    -- 0 for a run that scored its compounds from their words alone.
    max_sequences integer not null,
    seed bigint not null,
    group_by varchar,
    -- A caveat to show with the results, such as that the sentences are model-written.
    note varchar,
    -- What the scan of the corpus noticed, such as an option that would find more.
    remarks varchar[] not null,
    -- JSON with sorted keys: equal text means the same run.
    signature varchar not null,
    ncdb_version varchar not null,
    -- In UTC.
    loaded_at timestamp not null,
    -- A code such as de. NULL for a run from before format 3.
    language varchar
);

comment on table stored_runs is 'One row per finished run.';
