-- Where the best setting and the ratings disagree most. A positive error is a score that is too literal.
-- Parameter: target (compound, head or modifier; default: the first of these that is rated).
select
    compound,
    score,
    rating,
    score_rank,
    rating_rank,
    rank_error,
    n_used
from compound_errors
where run = selected_run() and rating_set = selected_rating_set()
qualify target = coalesce(getvariable('target'), min(target) over ())
order by abs(rank_error) desc, compound asc;
