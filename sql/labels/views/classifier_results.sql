create or replace view classifier_results as
with tested as (
    select
        label_set,
        vector_set,
        model,
        split,
        seed,
        predicted.labels,
        predicted.is_noncompositional as truth,
        coalesce(tuned.threshold, 0.5) as threshold,
        predicted.probability >= 0.5 as answer,
        predicted.probability >= coalesce(tuned.threshold, 0.5) as tuned_answer,
        predicted.probability
    from classifier_predictions as predicted
    left join classifier_thresholds as tuned using (label_set, vector_set, model, split, seed)
    where predicted.part = 'test'
)

select
    model,
    split,
    seed,
    f1_score(answer, truth) as f1_noncompositional,
    f1_score(not answer, not truth) as f1_compositional,
    avg((answer = truth)::int) as accuracy,
    roc_auc(probability, truth) as auc,
    threshold,
    f1_score(tuned_answer, truth) as tuned_f1_noncompositional,
    f1_score(not tuned_answer, not truth) as tuned_f1_compositional,
    count(*) as n_compounds,
    label_set,
    vector_set,
    labels
from tested
group by label_set, vector_set, labels, model, split, seed, threshold;

comment on view classifier_results is 'One row per model, split and seed: its measures on the test part.';
