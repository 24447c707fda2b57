create or replace view group_members as
select
    * exclude (sequences),
    unnest(sequences) as sequence
from stored_groups;

comment on view group_members is 'One row per sequence in the sample of a compound in a group.';
