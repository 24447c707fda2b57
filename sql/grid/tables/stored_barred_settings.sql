create table if not exists stored_barred_settings (
    run varchar not null,
    rating_set varchar not null,
    target varchar not null,
    first_layer smallint not null,
    last_layer smallint not null,
    pooling varchar not null,
    min_length smallint not null,
    n_sequences integer not null,
    estimate varchar not null,
    aggregation varchar not null
);

comment on table stored_barred_settings is 'One row per setting that rests on too little to be the best.';
