create or replace view leaderboard as
with correlated as (
    select
        run,
        rating_set,
        method,
        target,
        level,
        spearman(score, rating) as rho,
        count(distinct compound) as n_compounds,
        count(*) as n_items
    from rated_scores
    group by run, rating_set, method, target, level
    union all by name
    select
        * replace (held_out_rho as rho),
        'grid' as method
    from level_winners
    where held_out_rho is not null
),

rated as (
    select
        rating_set,
        target,
        case when sequence is null then 'compound' else 'sentence' end as level,
        count(*) as n_items
    from stored_ratings
    group by all
)

select
    correlated.run,
    correlated.rating_set,
    correlated.method,
    correlated.target,
    correlated.rho,
    tests.low,
    tests.high,
    correlated.n_compounds,
    tests.difference,
    tests.p,
    tests.against,
    correlated.n_items / rated.n_items as coverage,
    method_sources.reads_ratings or tests.n_fitted_on > 0 as has_seen_ratings,
    correlated.level,
    case when correlated.level = 'sentence' then correlated.n_items end as n_sentences,
    tests.* exclude (run, rating_set, method, target, level, low, high, difference, p, against)
from correlated
inner join rated using (rating_set, target, level)
inner join method_sources
    on correlated.run is not distinct from method_sources.run and correlated.method = method_sources.method
left join stored_method_tests as tests
    on
        correlated.run is not distinct from tests.run
        and (correlated.rating_set, correlated.method, correlated.target, correlated.level)
        = (tests.rating_set, tests.method, tests.target, tests.level);

comment on view leaderboard is 'One row per run, rating set, method and target: rho, interval and test.';
