-- Reads new_splits and new_predictions.
delete from stored_classifier_experiments
where label_set = $label_set and vector_set = $vector_set;

delete from stored_classifier_splits
where label_set = $label_set and vector_set = $vector_set;

delete from stored_classifier_predictions
where label_set = $label_set and vector_set = $vector_set;

insert into stored_classifier_experiments values (
    $label_set, $vector_set, $n_compounds, $n_noncompositional, $n_unchecked_candidates, $ncdb_version,
    current_localtimestamp()
);

insert into stored_classifier_splits by name
select
    $label_set as label_set,
    $vector_set as vector_set,
    *
from new_splits;

insert into stored_classifier_predictions by name
select
    $label_set as label_set,
    $vector_set as vector_set,
    *
from new_predictions;
