-- The run named by --run or the variable run, or else the latest. A load goes before a run of `ncdb score`.
create or replace macro selected_run() as
coalesce(getvariable('run'), (select arg_max(run, (first_layer is not null, loaded_at)) from stored_runs));
