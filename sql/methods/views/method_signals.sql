create or replace view method_signals as
select
    run,
    compound,
    sequence,
    signal,
    value
from stored_signals
where value is not null;

comment on view method_signals is 'One row per sequence and signal of `ncdb score`.';
