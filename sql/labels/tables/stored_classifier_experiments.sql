create table if not exists stored_classifier_experiments (
    label_set varchar not null,
    vector_set varchar not null,
    n_compounds integer not null,
    n_noncompositional integer not null,
    n_unchecked_candidates integer not null,
    ncdb_version varchar not null,
    stored_at timestamp not null,
    -- A hash of the compounds, labels and vectors that the models were given. Format 2 did not record it.
    data_digest varchar,
    -- The number of the way in which the models were trained. Format 2 did not record it, and used the first.
    training integer
);

comment on table stored_classifier_experiments is 'One row per label set and vector set that was classified.';
