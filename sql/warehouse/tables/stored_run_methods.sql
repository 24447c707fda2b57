create table if not exists stored_run_methods (
    run varchar not null,
    method_id varchar not null,
    -- Whether it is the one that queries and pages show, unless they are given another.
    is_default boolean not null
);

comment on table stored_run_methods is 'One row per method that scored the sentences of a run.';
