create table if not exists stored_held_out_choices (
    run varchar not null,
    rating_set varchar not null,
    -- Whether the ratings are of a compound or of a sentence.
    level varchar not null,
    target varchar not null,
    fold smallint not null,
    first_layer smallint not null,
    last_layer smallint not null,
    pooling varchar not null,
    min_length smallint not null,
    n_sequences integer not null,
    estimate varchar not null,
    aggregation varchar not null,
    chosen_rho double not null,
    held_out_rho double
);

comment on table stored_held_out_choices is 'One row per held-out half: the best setting on the other half.';
