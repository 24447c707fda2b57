create or replace view method_scores as
with signal_means as (
    select
        run,
        compound,
        samples.n_sequences,
        method_signals.signal,
        case
            when method_signals.signal = 'quoted' then sqrt(avg(method_signals.value))
            else avg(method_signals.value)
        end as value,
        count(*) as n_used
    from samples
    inner join method_signals using (run, compound, sequence)
    where samples.min_length = 3
    group by run, compound, samples.n_sequences, method_signals.signal
),

blended as (
    select
        run,
        signal_means.compound,
        weights.method,
        signal_means.n_sequences,
        weights.target,
        blend_score(weights.intercept + sum(weights.weight * (signal_means.value - weights.centre))) as score,
        signal_means.n_used
    from signal_means
    inner join stored_method_weights as weights using (run, signal)
    group by
        run, signal_means.compound, weights.method, signal_means.n_sequences, weights.target,
        weights.intercept, signal_means.n_used
)

select * from blended
union all by name
select
    scores.run,
    scores.compound,
    'paper' as method,
    scores.n_sequences,
    paper_estimates.target,
    scores.score,
    scores.n_used
from scores
inner join paper_estimates using (first_layer, last_layer, pooling, estimate)
where scores.min_length = 3 and scores.aggregation = 'token';

comment on view method_scores is 'One row per compound, method of `ncdb score`, sample size and target.';
