create or replace view leaderboard as
select
    figures.run,
    figures.rating_set,
    figures.method,
    figures.target,
    figures.rho,
    tests.low,
    tests.high,
    figures.n_compounds,
    tests.difference,
    tests.p,
    tests.against,
    figures.coverage,
    methods.reads_ratings or tests.n_fitted_on > 0 as has_seen_ratings,
    figures.level,
    figures.n_sentences,
    tests.n_fitted_on,
    tests.n_chosen_on,
    tests.rho_within,
    tests.rho_within_low,
    tests.rho_within_high,
    figures.auc,
    tests.auc_low,
    tests.auc_high,
    tests.auc_within,
    tests.auc_within_low,
    tests.auc_within_high,
    errors.rmse,
    figures.measure
from leaderboard_figures as figures
inner join methods_per_leaderboard as methods
    on
        figures.run is not distinct from methods.run
        and figures.rating_set = methods.rating_set
        and figures.method = methods.method
left join stored_leaderboard_tests as tests
    on
        methods.leaderboard_id = tests.leaderboard_id
        and (figures.method, figures.target, figures.level) = (tests.method, tests.target, tests.level)
left join leaderboard_rmse as errors
    on
        figures.run is not distinct from errors.run
        and (figures.rating_set, figures.method) = (errors.rating_set, errors.method)
        and (figures.target, figures.level) = (errors.target, errors.level);

comment on view leaderboard is 'One row per run, rating set, method and target: rho, interval and test.';
