create or replace view rated_scores as
with offered as (
    select
        method_id,
        rating_set as scored_for,
        target,
        fold is not null as is_held_out,
        max(n_sequences) as largest_sample,
        bool_or(sequence is not null) as scores_sentences
    from stored_method_scores
    where group_name is null
    group by all
),

wanted as (
    select
        methods.run,
        methods.method,
        offered.* exclude (target),
        rated_items.*,
        offered.is_held_out = methods.is_cross_validated as is_judged,
        -- A method that scores no sentences gives each of them its compound's score.
        case when offered.scores_sentences then rated_items.sequence end as scored_sequence
    from methods_per_leaderboard as methods
    inner join offered on methods.method_id = offered.method_id
    inner join rated_items
        on methods.rating_set = rated_items.rating_set and offered.target = rated_items.target
    where coalesce(offered.scored_for = methods.rating_set, true)
),

paired as (
    select
        wanted.* exclude (
            method_id, scored_for, is_held_out, largest_sample, scores_sentences, scored_sequence
        ),
        scores.fold,
        scores.score,
        scores.n_used
    from wanted
    inner join stored_method_scores as scores
        on
            wanted.method_id = scores.method_id
            and wanted.target = scores.target
            and wanted.compound = scores.compound
            and wanted.scored_sequence is not distinct from scores.sequence
            and wanted.scored_for is not distinct from scores.rating_set
            and wanted.is_held_out = (scores.fold is not null)
    where scores.group_name is null and coalesce(scores.n_sequences = wanted.largest_sample, true)
)

select
    *,
    (rank() over by_score + count(*) over by_score) / 2 as score_rank,
    (rank() over by_rating + count(*) over by_rating) / 2 as rating_rank,
    score_rank - rating_rank as rank_error
from paired
window
    by_score as (partition by run, rating_set, method, target, level, fold order by score),
    by_rating as (partition by run, rating_set, method, target, level, fold order by rating);

comment on view rated_scores is
'One row per score of a rated compound or sentence, with its ranks. is_judged if it counts towards rho.';
