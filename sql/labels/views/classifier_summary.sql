create or replace view classifier_summary as
select
    label_set,
    vector_set,
    split,
    model,
    count(*) as n_seeds,
    avg(f1_noncompositional) as f1_noncompositional,
    stddev_samp(f1_noncompositional) as f1_noncompositional_std,
    avg(f1_compositional) as f1_compositional,
    stddev_samp(f1_compositional) as f1_compositional_std,
    avg(accuracy) as accuracy,
    stddev_samp(accuracy) as accuracy_std,
    avg(auc) as auc,
    stddev_samp(auc) as auc_std,
    avg(tuned_f1_noncompositional) as tuned_f1_noncompositional,
    stddev_samp(tuned_f1_noncompositional) as tuned_f1_noncompositional_std,
    labels
from classifier_results
group by label_set, vector_set, labels, split, model
-- The paper's Table 1 first, in its order.
order by
    label_set, vector_set, split,
    list_position([
        'all-compositional', 'sim(h,c)', 'sim(m+h,c)', 'predict([c])', 'predict([m,h])', 'predict([c,m,h])'
    ], model) nulls last,
    model;

comment on view classifier_summary is
'One row per model and split: mean and standard deviation over the seeds.';
