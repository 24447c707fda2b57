-- One row per labelled compound, with its label and its three vectors.
with usable as (
    select * exclude (label_set) from usable_labels
    where label_set = $label_set
)

select
    *,
    compound_vector is not null and modifier_vector is not null and head_vector is not null as has_vectors
from vectors_for('usable')
where vector_set = $vector_set
order by compound;
