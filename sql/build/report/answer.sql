-- Each target's best setting, with what qualifies it.
with grid as (
    select
        target,
        count(*) as n_settings,
        max(n_compounds) as most_compounds
    from correlations
    where run = $run and rating_set = $rating_set
    group by target
)

select
    best.*,
    setting_text(best) as setting,
    grid.n_settings,
    grid.most_compounds,
    sample_sizes.n_filled,
    sample_sizes.underfilled,
    paper_extremes.paper_rho
from best_statistics as best
inner join grid using (target)
inner join sample_sizes using (run, min_length, n_sequences)
inner join paper_extremes using (target)
where run = $run and best.rating_set = $rating_set and paper_extremes.line = 1
order by target;
