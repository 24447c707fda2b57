-- The run named by --run or the variable run, or else the latest.
create or replace macro selected_run() as
coalesce(getvariable('run'), (select arg_max(run, loaded_at) from stored_runs));
