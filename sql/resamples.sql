-- The paper's Tables 9 to 11: mean rho over ten draws of 10 sequences. It needs --max-sequences above 10.
-- mean_range is how far a setting's rho moves between draws, on average.
select
    target,
    parameter,
    value,
    ours.lowest_draw,
    ours.typical_draw,
    ours.highest_draw,
    ours.mean_rho,
    ours.std,
    ours.mean_range,
    paper_resamples.paper_mean,
    paper_resamples.paper_std
from resample_summary as ours
left join paper_resamples using (target, parameter, value)
where
    ours.run = selected_run()
    and ours.rating_set = selected_rating_set()
    and (parameter = 'all' or paper_resamples.paper_mean is not null)
order by target, parameter, value;
