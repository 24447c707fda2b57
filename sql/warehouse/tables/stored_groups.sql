create table if not exists stored_groups (
    run varchar not null,
    compound varchar not null,
    group_name varchar not null,
    n_occurrences bigint not null,
    sequences varchar[] not null
);

comment on table stored_groups is 'One row per compound and value of the grouping column, with its sample.';
