-- The set named by --rating-set, or else the one loaded with the selected run, or else its first.
-- Label sets come after those, and the benchmark's last.
create or replace macro selected_rating_set() as
coalesce(
    getvariable('rating_set'),
    (
        select
            arg_min(
                rating_set,
                (not is_default, is_of_benchmark(rating_set), is_of_labels(rating_set), rating_set)
            )
        from leaderboards
        where run is not distinct from selected_run()
    )
);
