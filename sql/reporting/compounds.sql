-- Each compound's scores by $method, its ratings and its error.
with largest as (
    select * from scores_per_run
    where
        (run, method) = ($run, $method)
        and coalesce(rating_set = $rating_set, true)
        and fold is null
        and group_name is null
        and sequence is null
    qualify n_sequences is not distinct from max(n_sequences) over ()
),

scored as (
    select
        compound,
        map(list(target), list(score)) as of_target,
        max(n_used) filter (where target = $target) as n_used
    from largest
    group by compound
),

rated as (
    select
        compound,
        map(list(target), list(rating)) as of_target
    from stored_ratings
    where rating_set = $rating_set and sequence is null
    group by compound
),

errors as (
    select * from rated_scores
    where
        (run, rating_set, method, target, level) = ($run, $rating_set, $method, $target, 'compound')
        and fold is null
)

select
    compound,
    scored.of_target['compound'] as score,
    rated.of_target['compound'] as rating,
    round(errors.rank_error)::integer as rank_error,
    scored.of_target['head'] as head_score,
    rated.of_target['head'] as head_rating,
    scored.of_target['modifier'] as modifier_score,
    rated.of_target['modifier'] as modifier_rating,
    if(compounds.n_sequences = 0, 0, scored.n_used) as n_used
from compounds
left join scored using (compound)
left join rated using (compound)
left join errors using (compound)
where compounds.run = $run
order by abs(errors.rank_error) desc, scored.of_target['compound'] desc, compound asc;
