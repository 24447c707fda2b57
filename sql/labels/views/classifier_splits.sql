create or replace view classifier_splits as
select
    splits.*,
    experiments.labels
from stored_classifier_splits as splits
inner join classifier_experiments as experiments using (label_set, vector_set);

comment on view classifier_splits is
'One row per compound, split and seed: its part (train, validation or test).';
