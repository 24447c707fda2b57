-- How far to trust the best rho: its bootstrap 95% interval, and the rho to expect on other compounds.
select
    target,
    setting_text(best_statistics) as setting,
    rho,
    low,
    high,
    held_out_rho,
    n_compounds
from best_statistics
where run = selected_run() and rating_set = selected_rating_set()
order by target;
