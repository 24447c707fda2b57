create table if not exists stored_evaluations (
    run varchar not null,
    rating_set varchar not null,
    -- The set that the run was last loaded with.
    is_default boolean not null
);

comment on table stored_evaluations is 'One row per run and rating set that it is scored against.';
