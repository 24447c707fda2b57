-- The best setting of each of these runs for a rating set. If there is none, one row names the set.
select
    rated.*,
    best.* exclude (rating_set)
from (
    select
        rating_set,
        count(*) as n_rated
    from stored_rated_compounds
    where rating_set = $rating_set
    group by rating_set
) as rated
left join best_settings as best on rated.rating_set = best.rating_set and list_contains($runs, best.run)
order by best.run, best.target;
