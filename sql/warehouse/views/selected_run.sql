-- The run named by --run or the variable run, or else the latest. But a run that covers the set named by
-- --rating-set goes first, then a load, and then any other run that has sentences.
create or replace macro selected_run() as
coalesce(
    getvariable('run'),
    (
        select
            arg_max(
                candidates.run,
                (
                    covering.run is not null,
                    candidates.first_layer is not null,
                    candidates.max_sequences > 0,
                    candidates.loaded_at
                )
            )
        from stored_runs as candidates
        left join stored_evaluations as covering
            on candidates.run = covering.run and covering.rating_set = getvariable('rating_set')
    )
);
