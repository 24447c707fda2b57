-- The run named by --run or the variable run, or else the latest. A load goes before a run of `ncdb score`,
-- and that before one of `ncdb benchmark`. A run that covers the set named by --rating-set goes before all.
create or replace macro selected_run() as
coalesce(
    getvariable('run'),
    (
        select
            arg_max(
                stored_runs.run,
                (
                    covering.run is not null,
                    stored_runs.first_layer is not null,
                    not is_of_benchmark(stored_runs.run),
                    stored_runs.loaded_at
                )
            )
        from stored_runs
        left join stored_evaluations as covering
            on stored_runs.run = covering.run and covering.rating_set = getvariable('rating_set')
    )
);
