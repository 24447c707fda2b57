create or replace view classifier_experiments as
select * from stored_classifier_experiments;

comment on view classifier_experiments is 'One row per label set and vector set that was classified.';
