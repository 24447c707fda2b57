-- The cosines of static vectors against every rating set. Beside each is the run's best setting for that
-- target, on the compounds that the cosine covers. That setting was chosen on these same ratings.
with of_run as (
    select
        vector_sets.vector_set,
        static_estimates.estimate,
        best.rating_set,
        best.target,
        best.run,
        spearman(best.score, best.rating) as run_rho,
        count(*) as run_n_compounds
    from compound_errors as best
    inner join scores_per_run as cosines using (run, rating_set, compound)
    inner join vector_sets on cosines.method = 'static:' || vector_sets.vector_set
    inner join static_estimates on cosines.target = static_estimates.target
    where best.run = selected_run()
    group by all
)

select
    vector_set,
    rating_set,
    target,
    estimate,
    static_correlations.rho,
    static_correlations.n_compounds,
    of_run.run,
    of_run.run_rho,
    of_run.run_n_compounds
from static_correlations
left join of_run using (vector_set, rating_set, target, estimate)
order by vector_set, rating_set, target, estimate;
