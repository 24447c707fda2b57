create or replace view method_errors as
with judged as (
    select
        *,
        (run, rating_set, method, target, level) as trial
    from rated_scores
)

select * from with_rank_errors('judged');

comment on view method_errors is 'One row per row of rated_scores, with its difference in rank.';
