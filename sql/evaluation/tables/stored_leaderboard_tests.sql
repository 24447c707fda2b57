create table if not exists stored_leaderboard_tests (
    -- From methods_per_leaderboard. It changes with the ratings and the scores, so no old test is served.
    leaderboard_id varchar not null,
    method varchar not null,
    target varchar not null,
    level varchar not null,
    low double,
    high double,
    -- These three are NULL for a method that has seen the ratings. p is corrected for all pairs of the rest.
    difference double,
    p double,
    against varchar,
    n_fitted_on bigint not null,
    -- For `paper`: how many of the compounds are known to be among those that chose its setting.
    n_chosen_on bigint not null,
    rho_within double,
    rho_within_low double,
    rho_within_high double,
    auc_low double,
    auc_high double,
    auc_within double,
    auc_within_low double,
    auc_within_high double
);

comment on table stored_leaderboard_tests is 'One row per row of a leaderboard: what comes from resampling.';
