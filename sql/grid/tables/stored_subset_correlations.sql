create table if not exists stored_subset_correlations (
    run varchar not null,
    rating_set varchar not null,
    subset varchar not null,
    first_layer smallint not null,
    last_layer smallint not null,
    pooling varchar not null,
    min_length smallint not null,
    n_sequences integer not null,
    estimate varchar not null,
    aggregation varchar not null,
    target varchar not null,
    rho double,
    n_compounds integer not null
);

comment on table stored_subset_correlations is 'One row per subset in analysis_subsets, setting and target.';
