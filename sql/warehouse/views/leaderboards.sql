create or replace view leaderboards as
select * from stored_evaluations
union all by name
select
    rating_set,
    false as is_default
from stored_rating_sets
anti join stored_evaluations using (rating_set);

comment on view leaderboards is 'One row per run and rating set; the run is NULL for a set that none covers.';
