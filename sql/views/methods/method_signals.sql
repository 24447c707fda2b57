create or replace view method_signals as
select * from stored_method_signals;

comment on view method_signals is 'One row per sequence and signal of `ncdb score`.';
