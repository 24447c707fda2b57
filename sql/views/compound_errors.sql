create or replace view compound_errors as
with scored as (
    select
        run,
        best_settings.rating_set,
        best_settings.target,
        scores.compound,
        scores.score,
        scores.n_used
    from best_settings
    inner join scores
        using (run, first_layer, last_layer, pooling, min_length, n_sequences, estimate, aggregation)
    where scores.score is not null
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
