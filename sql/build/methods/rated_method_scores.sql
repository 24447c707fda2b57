-- Each rated compound of the selected run, with its score by each method at the largest sample.
select
    compound,
    target,
    stored_ratings.rating,
    any_value(method_scores.score) filter (where method_scores.method = 'fitted') as fitted,
    any_value(method_scores.score) filter (where method_scores.method = 'unfitted') as unfitted,
    any_value(method_scores.score) filter (where method_scores.method = 'paper') as paper
from method_scores
inner join stored_runs using (run)
inner join stored_ratings using (compound, target)
where
    run = selected_run()
    and method_scores.n_sequences = stored_runs.max_sequences
    and stored_ratings.rating_set = selected_rating_set()
    and stored_ratings.sequence is null
group by all
order by compound;
