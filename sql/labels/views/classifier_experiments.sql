create or replace view classifier_experiments as
select
    * exclude (data_digest, training),
    case when n_unchecked_candidates > 0 then 'unchecked' else 'checked' end as labels,
    coalesce(training, 1) as training,
    stored_at < (
        select sets.stored_at from stored_label_sets as sets
        where sets.label_set = experiments.label_set
    ) as has_newer_labels
from stored_classifier_experiments as experiments;

comment on view classifier_experiments is 'One row per label set and vector set that was classified.';
