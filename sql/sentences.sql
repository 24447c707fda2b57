-- One compound's sentences, from the most literal to the least.
-- Parameters: compound (default flea market), and method (default: the paper's setting, nearest layer).
with scored as (
    select
        *,
        'paper' as method
    from paper_sequence_scores
    union all by name
    select * from hosted_scores
)

select
    scored.score::float as score,
    sequences.text
from scored
inner join sequences using (run, compound, sequence)
where
    run = selected_run()
    and compound = coalesce(getvariable('compound'), 'flea market')
    and scored.method = coalesce(getvariable('method'), 'paper')
    and scored.target = 'compound'
order by scored.score desc;
