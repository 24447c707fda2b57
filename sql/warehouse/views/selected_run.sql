-- The run named by --run or the variable run, or else the latest. A load goes before a run of `ncdb score`,
-- and that before one of `ncdb benchmark`.
create or replace macro selected_run() as
coalesce(
    getvariable('run'),
    (select arg_max(run, (first_layer is not null, not is_of_benchmark(run), loaded_at)) from stored_runs)
);
