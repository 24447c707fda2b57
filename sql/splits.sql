-- The paper's Table 8: the low, mid and high band of each property of the head. `ncdb properties` fills it.
select
    feature,
    band,
    ours.n_compounds,
    ours.mean,
    ours.std,
    ours.lowest,
    ours.highest,
    ours.example,
    paper_splits.paper_values
from split_sizes as ours
left join paper_splits using (feature, band)
where ours.run = selected_run()
order by feature, list_position(['low', 'mid', 'high'], band);
