create or replace view compound_errors as
-- Joined before `by_estimate`, so that only the best settings' rows are made long.
with best_rows as (
    select
        stored_scores.*,
        best_settings.rating_set,
        best_settings.target,
        best_settings.estimate as best_estimate
    from stored_scores
    inner join best_settings
        using (run, first_layer, last_layer, pooling, min_length, n_sequences, aggregation)
    where stored_scores.resample = 0
),

scored as (
    select
        run,
        rating_set,
        target,
        compound,
        score,
        n_used
    from by_estimate('best_rows')
    where estimate = best_estimate and score is not null
),

judged as (
    select
        scored.*,
        stored_ratings.rating,
        (scored.run, rating_set, target) as trial
    from scored
    inner join stored_ratings using (rating_set, target, compound)
    where stored_ratings.sequence is null
)

select * from with_rank_errors('judged');

comment on view compound_errors is 'One row per rated compound and target, under the best setting.';
