-- Where a method and the ratings disagree most. A positive error is a score that is too literal.
-- Parameters: method (default: grid, by its best setting), and target (compound, head or modifier; default:
-- the first of these that is rated).
select
    errors.compound,
    errors.score,
    errors.rating,
    errors.score_rank,
    errors.rating_rank,
    errors.rank_error,
    errors.n_used,
    stored_sequences.text
from rated_scores as errors
left join stored_sequences using (run, compound, sequence)
where
    errors.run is not distinct from selected_run()
    and errors.rating_set = selected_rating_set()
    and errors.method = coalesce(getvariable('method'), 'grid')
    and errors.fold is null
qualify errors.target = coalesce(getvariable('target'), min(errors.target) over ())
order by abs(errors.rank_error) desc, errors.compound asc;
