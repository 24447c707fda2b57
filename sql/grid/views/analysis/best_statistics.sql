create or replace view best_statistics as
select
    level_winners.* exclude (level, n_items, held_out_rho, n_folds),
    stored_intervals.low,
    stored_intervals.high,
    level_winners.held_out_rho,
    level_winners.n_folds
from level_winners
left join stored_intervals using (run, rating_set, target)
where level_winners.level = 'compound';

comment on view best_statistics is 'One row per target: the best rho, its 95% interval and the held-out rho.';
