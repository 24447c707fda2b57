create table if not exists stored_scores (
    run varchar not null,
    compound varchar not null,
    -- 0 is the run's own sample; 1 to 10 are the resamples.
    resample smallint not null,
    first_layer smallint not null,
    last_layer smallint not null,
    -- avg, sum, or concat: avg with the layers concatenated.
    pooling varchar not null,
    min_length smallint not null,
    n_sequences integer not null,
    aggregation varchar not null,
    n_used integer not null,
    "modif-head" float,
    "modif-comp" float,
    "modif-cont" float,
    "modif-cls" float,
    "head-comp" float,
    "head-cont" float,
    "head-cls" float,
    "comp-cont" float,
    "comp-cls" float,
    "cont-cls" float,
    "add-comp" float,
    "mult-comp" float,
    "comb-comp" float,
    "add-cont" float,
    "mult-cont" float,
    "comb-cont" float,
    "add-cls" float,
    "mult-cls" float,
    "comb-cls" float
);

comment on table stored_scores is 'One row per compound, sample, span, pooling and aggregation: 19 scores.';
