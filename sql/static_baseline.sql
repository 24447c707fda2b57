-- The cosines of static vectors against every rating set. Beside each is the run's best setting for that
-- target, on the compounds that the cosine covers. That setting was chosen on these same ratings.
with winners as (
    select * from ranked_settings
    where run = selected_run() and place = 1
),

run_scored as (
    select
        struct_pack(static_scores.vector_set, static_scores.estimate, rating_set, winners.target) as setting,
        scores.compound as item,
        scores.score
    from winners
    inner join scores
        using (run, first_layer, last_layer, pooling, min_length, n_sequences, estimate, aggregation)
    inner join rated_compounds using (rating_set, compound)
    inner join static_scores using (compound, modifier, head)
    where static_scores.score is not null
),

run_rated as (
    select
        struct_pack(rating_set, target) as judgement,
        compound as item,
        rating
    from stored_ratings
    where sequence is null
),

of_run as (
    select
        setting.*,
        selected_run() as run,
        rho as run_rho,
        n_items as run_n_compounds
    from rank_correlations('run_scored', 'run_rated')
    where setting.rating_set = judgement.rating_set and setting.target = judgement.target
)

select
    vector_set,
    rating_set,
    target,
    estimate,
    static_correlations.rho,
    static_correlations.n_compounds,
    of_run.run,
    of_run.run_rho,
    of_run.run_n_compounds
from static_correlations
left join of_run using (vector_set, rating_set, target, estimate)
order by vector_set, rating_set, target, estimate;
