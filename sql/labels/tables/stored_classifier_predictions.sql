create table if not exists stored_classifier_predictions (
    label_set varchar not null,
    vector_set varchar not null,
    model varchar not null,
    split varchar not null,
    seed integer not null,
    compound varchar not null,
    probability double not null
);

comment on table stored_classifier_predictions is 'One row per model and validation or test compound.';
