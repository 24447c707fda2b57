create or replace view group_means as
with grouped as (select * from method_group_scores)

select * from shared_means('grouped');

comment on view group_means is 'One row per method and group: its mean over the compounds of all groups.';
