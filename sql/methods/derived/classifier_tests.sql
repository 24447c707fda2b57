-- The predictions of `ncdb classify` for the test parts of the random split, as scores for the label set's
-- ratings. No model saw the labels of its test part, so they stay a fair test after later verdicts.
create or replace temp view classifier_tests as
select
    predicted.model || ':' || predicted.vector_set as method,
    copies.rating_set,
    predicted.compound,
    -- Folds 2k and 2k + 1 are the parts of one split, and here only one part is tested.
    2 * (predicted.seed % 50) as fold,
    1 - predicted.probability as score
from classifier_predictions as predicted
inner join stored_rating_sets as copies on predicted.label_set = copies.of_labels
where predicted.split = 'random' and predicted.part = 'test' and predicted.model != 'all-compositional'
-- A method has at most 100 folds.
qualify predicted.seed < min(predicted.seed) over (partition by method, copies.rating_set) + 50;
