create or replace view classifier_splits as
select * from stored_classifier_splits;

comment on view classifier_splits is
'One row per compound, split and seed: its part (train, validation or test).';
