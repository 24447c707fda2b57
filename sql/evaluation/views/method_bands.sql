create or replace view method_bands as
select
    run,
    rated_scores.rating_set,
    rated_scores.method,
    rated_scores.target,
    rated_scores.level,
    analysis_subsets.subset,
    spearman(rated_scores.score, rated_scores.rating) as rho,
    count(distinct compound) as n_compounds
from rated_scores
inner join analysis_subsets using (run, compound)
group by
    run, rated_scores.rating_set, rated_scores.method, rated_scores.target, rated_scores.level,
    analysis_subsets.subset;

comment on view method_bands is 'One row per method, target and band of heads or side check: rho within it.';
