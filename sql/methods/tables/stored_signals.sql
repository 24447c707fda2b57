create table if not exists stored_signals (
    run varchar not null,
    -- The fingerprint of the method that computed the signal.
    reader varchar not null,
    compound varchar not null,
    sequence varchar not null,
    signal varchar not null,
    -- NULL marks a sequence that was read and gave nothing.
    value double
);

comment on table stored_signals is 'One row per sequence and signal.';
