-- The paper's side checks: without rare compounds, without those that the tokenizer splits, and with the
-- layers concatenated.
select
    ours.target,
    ours.variant,
    ours.n_compounds,
    ours.mean_rho,
    ours.max_rho,
    paper_summary.paper_mean,
    paper_summary.paper_max
from side_checks as ours
left join paper_summary
    on
        ours.target = paper_summary.target
        and paper_summary.parameter = 'variant'
        and ours.variant = paper_summary.value
where ours.run = selected_run() and ours.rating_set = selected_rating_set()
order by ours.target, ours.variant = 'layers concatenated', ours.variant;
