select * from old_stored_classifier_experiments;
