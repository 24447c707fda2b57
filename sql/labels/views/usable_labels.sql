create or replace view usable_labels as
select
    label_set,
    compound,
    modifier,
    head,
    label,
    label != 'compositional' as is_noncompositional,
    -- As in the paper, a candidate counts only once it has a verdict.
    label != 'candidate-non-compositional' as is_checked
from labels
where status = 'labelled';

comment on view usable_labels is 'One row per label that classifiers and leaderboards may use.';
