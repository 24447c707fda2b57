-- Reads new_verdicts (compound, finding, line), and returns the revision of each one that says something new.
insert into stored_labels by name
select
    new_verdicts.*,
    held.label_set,
    held.modifier,
    held.head,
    'verdict' as origin,
    $source as source,
    case when held.origin = 'verdict' then held.revision + 1 else 1 end as revision,
    current_localtimestamp() as stored_at
from new_verdicts
inner join label_history as held using (compound)
where
    held.label_set = $label_set and held.is_current
    and (held.origin != 'verdict' or held.finding != new_verdicts.finding)
returning revision;
