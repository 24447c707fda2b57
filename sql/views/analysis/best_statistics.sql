create or replace view best_statistics as
with held_out as (
    select
        run,
        rating_set,
        target,
        avg(held_out_rho) as held_out_rho,
        count(held_out_rho) as n_folds
    from held_out_choices
    group by run, rating_set, target
)

select
    best_settings.*,
    stored_intervals.low,
    stored_intervals.high,
    held_out.held_out_rho,
    held_out.n_folds
from best_settings
left join stored_intervals using (run, rating_set, target)
left join held_out using (run, rating_set, target);

comment on view best_statistics is 'One row per target: the best rho, its 95% interval and the held-out rho.';
