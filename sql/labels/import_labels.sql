-- Reads new_labels (compound, modifier, head, finding, line).
delete from stored_labels
where label_set = $label_set and origin = 'import';

insert into stored_labels by name
select
    *,
    $label_set as label_set,
    'import' as origin,
    $source as source,
    1 as revision,
    current_localtimestamp() as stored_at
from new_labels;
