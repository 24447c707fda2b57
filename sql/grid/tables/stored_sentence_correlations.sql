create table if not exists stored_sentence_correlations (
    run varchar not null,
    rating_set varchar not null,
    first_layer smallint not null,
    last_layer smallint not null,
    pooling varchar not null,
    estimate varchar not null,
    target varchar not null,
    rho double,
    n_sentences integer not null
);

comment on table stored_sentence_correlations is 'One row per reading of single sentences, set and target.';
