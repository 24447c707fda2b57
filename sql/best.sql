-- The paper's Table 2: the five best and the five worst settings for each target.
-- The paper's own lines, measured on ENCOW, stand beside them.
with lines as (
    select
        *,
        if(side = 'best', place, 10 + place - max(place) over (partition by target)) as line
    from extreme_settings
    where run = selected_run() and rating_set = selected_rating_set()
)

select
    target,
    lines.side,
    lines.rho,
    lines.first_layer,
    lines.last_layer,
    lines.pooling,
    lines.min_length,
    lines.n_sequences,
    lines.estimate,
    lines.aggregation,
    lines.n_compounds,
    lines.underfilled,
    paper_extremes.paper_rho,
    paper_extremes.paper_setting
from lines
left join paper_extremes using (target, line)
order by target, line;
