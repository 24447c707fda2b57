-- Each compound's scores by `fitted`, at the largest sample size.
select
    compound,
    any_value(n_used) as n_sentences,
    any_value(score) filter (where target = 'compound') as compound_score,
    any_value(score) filter (where target = 'head') as head_score,
    any_value(score) filter (where target = 'modifier') as modifier_score
from method_scores
inner join stored_runs using (run)
where run = $run and method_scores.method = 'fitted' and method_scores.n_sequences = stored_runs.max_sequences
group by compound
order by compound_score;
