-- Stores those of new_verdicts (compound, finding, line) that are new or changed. Returns their revisions.
insert into stored_labels by name
select
    new_verdicts.*,
    latest.label_set,
    latest.modifier,
    latest.head,
    'verdict' as origin,
    $source as source,
    case when latest.origin = 'verdict' then latest.revision + 1 else 1 end as revision,
    current_localtimestamp() as stored_at
from new_verdicts
inner join label_history as latest using (compound)
where
    latest.label_set = $label_set and latest.is_current
    and (latest.origin != 'verdict' or latest.finding != new_verdicts.finding)
returning revision;
