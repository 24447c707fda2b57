create or replace view method_correlations as
select
    run,
    rating_set,
    method_scores.method,
    method_scores.n_sequences,
    target,
    spearman(method_scores.score, stored_ratings.rating) as rho,
    count(*) as n_compounds
from method_scores
inner join stored_evaluations using (run)
inner join stored_ratings using (rating_set, compound, target)
where stored_ratings.sequence is null and method_scores.score is not null
group by run, rating_set, method_scores.method, method_scores.n_sequences, target;

comment on view method_correlations is 'One row per method, sample size, rating set and target.';
