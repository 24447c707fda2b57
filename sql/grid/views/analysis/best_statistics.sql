create or replace view best_statistics as
select
    winners.* exclude (level, n_items, held_out_rho, n_folds),
    winners.n_items as n_compounds,
    stored_intervals.low,
    stored_intervals.high,
    winners.held_out_rho,
    winners.n_folds
from winning_settings as winners
left join stored_intervals using (run, rating_set, target)
where winners.level = 'compound';

comment on view best_statistics is 'One row per target: the best rho, its 95% interval and the held-out rho.';
