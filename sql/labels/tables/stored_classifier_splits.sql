create table if not exists stored_classifier_splits (
    label_set varchar not null,
    vector_set varchar not null,
    split varchar not null,
    seed integer not null,
    compound varchar not null,
    head varchar not null,
    -- The label at the time of training, so that later verdicts leave these results as they were.
    is_noncompositional boolean not null,
    part varchar not null
);

comment on table stored_classifier_splits is 'One row per compound, split and seed.';
