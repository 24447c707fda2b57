create or replace view classifier_thresholds as
with validation_parts as (
    select
        struct_pack(label_set, vector_set, model, split, seed) as trial,
        probability,
        is_noncompositional
    from classifier_predictions
    where part = 'validation'
)

select
    trial.*,
    threshold
from best_thresholds('validation_parts');

comment on view classifier_thresholds is
'One row per model, split and seed: the validation part''s best threshold.';
