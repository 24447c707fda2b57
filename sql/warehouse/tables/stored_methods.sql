create table if not exists stored_methods (
    -- NULL for a score file, which belongs to no run.
    run varchar,
    method varchar not null,
    -- model (ncdb computes it from signals), file or sql.
    kind varchar not null,
    scale varchar not null,
    -- The file that it came from.
    source varchar,
    -- Whether it may have read the very ratings that it is judged on.
    reads_ratings boolean not null,
    -- Hashes of the compounds whose ratings it was fitted to.
    fitted_on varchar[] not null,
    is_default boolean not null
);

comment on table stored_methods is 'One row per method whose scores are stored.';
