-- Gives the verdicts of $label_set the splits that the list has now, since a checker may have corrected some.
update stored_labels as verdicts
set modifier = listed.modifier, head = listed.head
from (
    select distinct on (compound) * from stored_labels
    where label_set = $label_set and origin != 'verdict'
    -- As for the label, an import outranks the rule.
    order by origin = 'rule'
) as listed
where verdicts.label_set = $label_set and verdicts.origin = 'verdict' and verdicts.compound = listed.compound;
