create table if not exists stored_correlations (
    run varchar not null,
    rating_set varchar not null,
    -- compound or sentence. Scoring single sentences counts as a setting with a sample of one.
    level varchar not null,
    -- all, or one of analysis_subsets.
    subset varchar not null,
    resample smallint not null,
    first_layer smallint not null,
    last_layer smallint not null,
    pooling varchar not null,
    min_length smallint not null,
    n_sequences integer not null,
    estimate varchar not null,
    aggregation varchar not null,
    target varchar not null,
    rho double,
    n_items integer not null
);

comment on table stored_correlations is 'One row per setting, sample, rating set, subset and target.';
