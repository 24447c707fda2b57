-- One compound's sentences, from the most literal to the least.
-- Parameters: compound (default flea market), and method (default: the paper's setting, nearest layer).
select
    scored.score::float as score,
    sequences.text
from scores_per_run as scored
inner join sequences using (run, compound, sequence)
where
    run = selected_run()
    and compound = coalesce(getvariable('compound'), 'flea market')
    and scored.method = coalesce(getvariable('method'), 'paper')
    and scored.target = 'compound'
    and coalesce(scored.rating_set = selected_rating_set(), true)
    and scored.fold is null
order by scored.score desc;
