create table if not exists stored_signals (
    run varchar not null,
    -- Equal for all methods that read a sentence alike.
    reader varchar not null,
    compound varchar not null,
    sequence varchar not null,
    signal varchar not null,
    -- NULL marks a sequence that was read and gave nothing.
    value double
);

comment on table stored_signals is 'One row per sequence and signal.';
