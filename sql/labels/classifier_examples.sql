with usable as (
    select
        compound,
        modifier,
        head,
        label
    from labels
    where
        label_set = $label_set and status = 'labelled'
        and not ($checked_only and label = 'candidate-non-compositional')
)

select
    *,
    label != 'compositional' as is_noncompositional
from vectors_for('usable')
where vector_set = $vector_set
order by compound;
