create or replace view method_sequence_scores as
select
    run,
    method_signals.compound,
    method_signals.sequence,
    weights.method,
    weights.target,
    blend_score(weights.intercept + sum(weights.weight * (method_signals.value - weights.centre))) as score
from method_signals
inner join stored_method_weights as weights using (run, signal)
-- Quotes are evidence only as a share of many sentences.
where signal != 'quoted'
group by
    run, method_signals.compound, method_signals.sequence, weights.method, weights.target, weights.intercept
union all by name
select
    sequence_scores.run,
    sequence_scores.compound,
    sequence_scores.sequence,
    'paper' as method,
    paper_estimates.target,
    sequence_scores.score
from sequence_scores
inner join paper_estimates using (first_layer, last_layer, pooling, estimate);

comment on view method_sequence_scores is 'One row per sequence, method of `ncdb score` and target.';
