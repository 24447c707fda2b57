create table if not exists stored_compounds (
    run varchar not null,
    compound varchar not null,
    modifier varchar not null,
    head varchar not null,
    n_occurrences bigint not null
);

comment on table stored_compounds is 'One row per compound that a run looked for.';
