create or replace view level_winners as
with readings as (
    -- A reading of single sentences is a setting with a sample of one.
    select
        sentence_correlations.*,
        paper_estimates.min_length,
        1 as n_sequences,
        paper_estimates.aggregation
    from sentence_correlations
    inner join paper_estimates using (target)
    where sentence_correlations.rho is not null
),

rated_sequences as (
    select
        stored_sequences.run,
        stored_ratings.rating_set,
        stored_ratings.target,
        count(distinct compound) as n_compounds
    from stored_ratings
    inner join stored_sequences using (compound, sequence)
    group by all
),

winners as (
    select
        *,
        n_compounds as n_items,
        'compound' as level
    from best_settings
    union all by name
    select
        readings.* exclude (n_sentences),
        rated_sequences.n_compounds,
        readings.n_sentences as n_items,
        'sentence' as level
    from readings
    inner join rated_sequences using (run, rating_set, target)
    qualify row_number() over (
        partition by run, rating_set, target order by readings.rho desc, tie_order(readings) asc
    ) = 1
),

held_out as (
    select
        run,
        rating_set,
        target,
        level,
        avg(held_out_rho) as held_out_rho,
        count(held_out_rho) as n_folds
    from level_choices
    group by run, rating_set, target, level
)

select * from winners
left join held_out using (run, rating_set, target, level);

comment on view level_winners is 'One row per target: the best setting, for rated compounds or sentences.';
