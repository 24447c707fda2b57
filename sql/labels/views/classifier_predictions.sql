create or replace view classifier_predictions as
select *
from stored_classifier_predictions
inner join classifier_splits using (label_set, vector_set, split, seed, compound);

comment on view classifier_predictions is
'One row per model, split, seed and held-out compound: its probability of being non-compositional.';
