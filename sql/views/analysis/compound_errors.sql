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

ranked as (
    select
        scored.*,
        stored_ratings.rating,
        -- Average ranks, from 1 for the least literal.
        (rank() over by_score + count(*) over by_score) / 2 as score_rank,
        (rank() over by_rating + count(*) over by_rating) / 2 as rating_rank
    from scored
    inner join stored_ratings using (rating_set, target, compound)
    where stored_ratings.sequence is null
    window
        by_score as (partition by scored.run, rating_set, target order by scored.score),
        by_rating as (partition by scored.run, rating_set, target order by stored_ratings.rating)
)

select
    *,
    score_rank - rating_rank as rank_error
from ranked;

comment on view compound_errors is 'One row per rated compound and target, under the best setting.';
