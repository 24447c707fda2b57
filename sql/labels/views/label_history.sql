create or replace view label_history as
select
    *,
    row_number() over (
        partition by label_set, compound
        order by list_position(['verdict', 'import', 'rule'], origin) asc, revision desc
    ) = 1 as is_current
from stored_labels;

comment on view label_history is
'One row per finding on a compound. The latest verdict is current, or else the import, or else the rule''s.';
