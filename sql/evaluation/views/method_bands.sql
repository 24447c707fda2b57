create or replace view method_bands as
with judged as (
    select
        run,
        rated_scores.rating_set,
        rated_scores.method,
        rated_scores.target,
        rated_scores.level,
        analysis_subsets.subset,
        rated_scores.fold,
        compound,
        rated_scores.item,
        rated_scores.score,
        rated_scores.rating,
        rated_scores.is_literal
    from rated_scores
    inner join analysis_subsets using (run, compound)
    where rated_scores.is_judged
)

select * exclude (n_items) from mean_rho('judged');

comment on view method_bands is 'One row per method, target and band of heads or side check: rho within it.';
