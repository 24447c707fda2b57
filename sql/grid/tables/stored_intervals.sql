create table if not exists stored_intervals (
    run varchar not null,
    rating_set varchar not null,
    target varchar not null,
    low double,
    high double
);

comment on table stored_intervals is 'One row per target: the bootstrap 95% interval of the best rho.';
