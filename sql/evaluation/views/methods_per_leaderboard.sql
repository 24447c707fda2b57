create or replace view methods_per_leaderboard as
select
    leaderboards.rating_set,
    methods.*,
    md5(concat_ws(
        ' ',
        methods.run,
        leaderboards.rating_set,
        stored_rating_sets.digest,
        string_agg(methods.method_id || methods.revision) over board
    )) as leaderboard_id
from leaderboards
inner join stored_rating_sets on leaderboards.rating_set = stored_rating_sets.rating_set
inner join methods_per_run as methods on leaderboards.run is not distinct from methods.run
where methods.is_listed
window board as (
    partition by methods.run, leaderboards.rating_set
    order by methods.method_id rows between unbounded preceding and unbounded following
);

comment on view methods_per_leaderboard is 'One row per run, rating set and method that may be compared.';
