create or replace view label_counts as
select
    label_set,
    status,
    label,
    origin,
    count(*) as n_compounds
from labels
where status != 'not-a-compound'
group by label_set, status, label, origin
order by label_set, status != 'labelled', status, label, origin;

comment on view label_counts is
'One row per status, label and origin in a label set. Words that are not compounds do not count.';
