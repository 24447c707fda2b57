-- One row per target: the best setting, the size of the search and how well the sample was filled.
-- paper_rho is the paper's best rho at the sample size that is nearest to this setting's mean sample.
with grid as (
    select
        target,
        count(*) as n_settings,
        max(n_compounds) as most_compounds
    from correlations
    where run = $run and rating_set = $rating_set
    group by target
),

published as (
    select
        target,
        value::integer as paper_sequences,
        paper_max as paper_rho
    from paper_summary
    where parameter = 'n_sequences'
)

select
    best.*,
    setting_text(best) as setting,
    grid.n_settings,
    grid.most_compounds,
    sample_sizes.n_filled,
    sample_sizes.underfilled,
    published.paper_sequences,
    published.paper_rho
from best_statistics as best
inner join grid using (target)
inner join sample_sizes using (run, min_length, n_sequences)
inner join published using (target)
where run = $run and best.rating_set = $rating_set
qualify
    row_number() over (
        partition by target order by abs(ln(published.paper_sequences / sample_sizes.mean_used))
    ) = 1
order by target;
