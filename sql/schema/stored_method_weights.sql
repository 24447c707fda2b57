-- Kept with the run, so that its scores stay as they are when ncdb ships other weights.
create table if not exists stored_method_weights (
    run varchar not null,
    method varchar not null,
    target varchar not null,
    signal varchar not null,
    centre double not null,
    weight double not null,
    intercept double not null
);

comment on table stored_method_weights is 'One row per run, method, target and signal.';
