-- The paper's Figures 1 and 4: mean, minimum and maximum rho for each layer span.
select
    ours.target,
    ours.first_layer,
    ours.last_layer,
    ours.mean_rho,
    ours.min_rho,
    ours.max_rho,
    paper_summary.paper_mean,
    paper_summary.paper_min,
    paper_summary.paper_max
from layer_summary as ours
left join paper_summary
    on
        ours.target = paper_summary.target
        and paper_summary.parameter = 'layers'
        and paper_summary.value = ours.first_layer || '-' || ours.last_layer
where ours.run = selected_run() and ours.rating_set = selected_rating_set()
order by ours.target, ours.first_layer, ours.last_layer;
