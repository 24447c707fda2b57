-- One compound's sentences, from the most literal to the least, by the paper's best reading of a sentence.
-- Parameter: compound (default flea market).
select
    sequence_scores.score,
    sequences.text
from sequence_scores
inner join sequences using (run, compound, sequence)
where
    run = selected_run()
    and compound = coalesce(getvariable('compound'), 'flea market')
    and sequence_scores.first_layer = 1
    and sequence_scores.last_layer = 1
    and sequence_scores.pooling = 'avg'
    and sequence_scores.estimate = 'comb-cont'
order by sequence_scores.score desc;
