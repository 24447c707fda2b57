create or replace view static_correlations as
select
    stored_vector_sets.vector_set,
    static_estimates.estimate,
    stored_ratings.rating_set,
    stored_ratings.target,
    spearman(scores.score, stored_ratings.rating) as rho,
    count(*) as n_compounds
from stored_vector_sets
inner join stored_method_scores as scores
    on scores.method_id = method_id(null, 'static:' || stored_vector_sets.vector_set)
inner join static_estimates on scores.target = static_estimates.target
inner join stored_ratings
    on scores.rating_set = stored_ratings.rating_set and scores.compound = stored_ratings.compound
where stored_ratings.sequence is null
group by all;

comment on view static_correlations is
'One row per vector set, cosine, rating set and target: Spearman''s rho.';
