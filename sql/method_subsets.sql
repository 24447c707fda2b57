-- Each method's rho for each value of a column of the ratings file.
-- Parameter: column (default subset).
select
    rated_scores.target,
    stored_ratings.other_columns[coalesce(getvariable('column'), 'subset')] as value,
    rated_scores.method,
    spearman(rated_scores.score, rated_scores.rating) as rho,
    count(distinct rated_scores.compound) as n_compounds
from rated_scores
inner join stored_ratings
    on
        (rated_scores.rating_set, rated_scores.compound, rated_scores.target)
        = (stored_ratings.rating_set, stored_ratings.compound, stored_ratings.target)
        and rated_scores.sequence is not distinct from stored_ratings.sequence
where
    rated_scores.run is not distinct from selected_run()
    and rated_scores.rating_set = selected_rating_set()
    and value is not null
group by rated_scores.level, rated_scores.target, value, rated_scores.method
order by rated_scores.level asc, rated_scores.target asc, value asc, rho desc, rated_scores.method asc;
