create table if not exists stored_method_signals (
    run varchar not null,
    compound varchar not null,
    sequence varchar not null,
    signal varchar not null,
    value double not null
);

comment on table stored_method_signals is 'One row per sequence and signal.';
