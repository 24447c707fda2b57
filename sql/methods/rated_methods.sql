-- The methods whose scores may owe something to ratings. A setting that was chosen on a rating set counts
-- too, since a query may read more of its scores than those of the held-out folds.
with chosen as (
    select distinct method_id from stored_method_scores
    where rating_set is not null
)

select
    method_id,
    stored_methods.fitted_on,
    stored_methods.reads_ratings or chosen.method_id is not null as reads_ratings
from stored_methods
left join chosen using (method_id)
where
    coalesce(stored_methods.reads_ratings, true)
    or chosen.method_id is not null
    or len(stored_methods.fitted_on) > 0
order by method_id;
