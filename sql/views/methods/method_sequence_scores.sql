create or replace view method_sequence_scores as
with blended as (
    select
        run,
        signals.compound,
        signals.sequence,
        weights.method,
        weights.target,
        blend_score(weights.intercept + sum(weights.weight * (signals.value - weights.centre))) as score
    from method_signals as signals
    inner join stored_method_weights as weights using (run, signal)
    -- Quotes are evidence only as a share of many sentences.
    where signal != 'quoted'
    group by run, signals.compound, signals.sequence, weights.method, weights.target, weights.intercept
)

select
    run,
    compound,
    sequence,
    blended.method,
    blended.target,
    -- A name is no figure of speech.
    case
        when blended.target = 'compound' and method_signals.value = 1 then 4 + blended.score / 5
        else blended.score
    end as score
from blended
inner join method_signals using (run, compound, sequence)
where method_signals.signal = 'name'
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
