create or replace view classifier_experiments as
select
    * exclude (data_digest, training),
    case when n_unchecked_candidates > 0 then 'unchecked' else 'checked' end as labels,
    coalesce(training, 1) as training
from stored_classifier_experiments;

comment on view classifier_experiments is 'One row per label set and vector set that was classified.';
