-- The run named by --run or the variable run, or else the latest. But a run that covers the set named by
-- --rating-set goes first, then a load, and then any other run that has sentences. The benchmark's come last.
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
                    not is_of_benchmark(candidates.run),
                    candidates.max_sequences > 0,
                    candidates.loaded_at
                )
            )
        from stored_runs as candidates
        left join stored_evaluations as covering
            on candidates.run = covering.run and covering.rating_set = getvariable('rating_set')
        -- Ratings without any run have a leaderboard too, which the benchmark must not displace.
        where
            covering.run is not null
            or not (is_of_benchmark(candidates.run) or is_of_labels(getvariable('rating_set')))
            or (select bool_and(is_of_benchmark(stored_rating_sets.rating_set)) from stored_rating_sets)
    )
);
