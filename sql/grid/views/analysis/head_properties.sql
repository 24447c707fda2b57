create or replace view head_properties as
select
    head_lists.run,
    stored_head_properties.* exclude (head_list)
from head_lists
inner join stored_head_properties on head_lists.head_list = stored_head_properties.head_list;

comment on view head_properties is 'One row per run, feature and head: its value, and where that came from.';
