-- The paper's Figure 3: the rho of all settings within each band. `ncdb properties` fills it.
select
    ours.feature,
    ours.target,
    ours.band,
    ours.n_compounds,
    ours.mean_rho,
    ours.min_rho,
    ours.max_rho,
    paper_summary.paper_mean
from split_summary as ours
left join paper_summary
    on
        ours.target = paper_summary.target
        and ours.feature = paper_summary.parameter
        and ours.band = paper_summary.value
where ours.run = selected_run() and ours.rating_set = selected_rating_set()
order by ours.feature, ours.target, list_position(['low', 'mid', 'high'], ours.band);
