-- Deletes an experiment, except for the predictions of the models in $kept and the splits of their seeds.
delete from stored_classifier_experiments
where label_set = $label_set and vector_set = $vector_set;

delete from stored_classifier_predictions
where label_set = $label_set and vector_set = $vector_set and not list_contains($kept, model);

delete from stored_classifier_splits
where label_set = $label_set and vector_set = $vector_set and seed not in (
    select kept.seed from stored_classifier_predictions as kept
    where kept.label_set = $label_set and kept.vector_set = $vector_set
);
