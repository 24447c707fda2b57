create or replace view classifier_summary as
-- The paper's Table 1, in its order. It has a random split only.
with paper (model, place, paper_f1) as (
    values
    ('all-compositional', 1, 0),
    ('sim(h,c)', 2, 0),
    ('sim(m+h,c)', 3, 0),
    ('predict([c])', 4, 0.29),
    ('predict([m,h])', 5, 0.29),
    ('predict([c,m,h])', 6, 0.47)
)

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
    labels,
    training,
    case when split = 'random' then any_value(paper_f1)::double end as published_f1
from classifier_results
inner join classifier_experiments using (label_set, vector_set, labels)
left join paper using (model)
group by label_set, vector_set, labels, training, split, model, place
order by label_set, vector_set, split, place nulls last, model;

comment on view classifier_summary is
'One row per model and split: mean and standard deviation over the seeds.';
