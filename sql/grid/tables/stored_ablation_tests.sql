create table if not exists stored_ablation_tests (
    run varchar not null,
    rating_set varchar not null,
    target varchar not null,
    parameter varchar not null,
    value varchar not null,
    n_shared integer not null,
    low double,
    high double,
    p_value double,
    p_adjusted double
);

comment on table stored_ablation_tests is 'One row per change to the best setting: its paired test.';
