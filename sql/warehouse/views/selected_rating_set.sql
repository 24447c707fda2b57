-- The set named by --rating-set, or else the one loaded with the selected run, or else its first.
-- The benchmark's come last.
create or replace macro selected_rating_set() as
coalesce(
    getvariable('rating_set'),
    (
        select arg_min(rating_set, (not is_default, is_of_benchmark(rating_set), rating_set))
        from leaderboards
        where run is not distinct from selected_run()
    )
);
