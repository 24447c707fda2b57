-- Format 1 stored weights, and its views applied them as follows. Format 2 stores the scores.
with sizes as (
    select distinct
        run,
        least(unnest([10, 100, 1000, max_sequences]), max_sequences) as n_sequences
    from old_stored_runs
),

members as (
    select
        run,
        stored_sequences.compound,
        stored_sequences.sequence,
        sizes.n_sequences
    from sizes
    inner join stored_sequences using (run)
    where stored_sequences.n_tokens >= 3
    qualify row_number() over (
        partition by run, stored_sequences.compound, sizes.n_sequences order by stored_sequences.position
    ) <= sizes.n_sequences
),

features as (
    select
        run,
        compound,
        null::varchar as sequence,
        members.n_sequences,
        signals.signal,
        if(signals.signal = 'quoted', sqrt(abs(avg(signals.value))), avg(signals.value)) as value,
        count(*) as n_used
    from members
    inner join stored_method_signals as signals using (run, compound, sequence)
    group by run, compound, members.n_sequences, signals.signal
    union all by name
    select * from stored_method_signals
    where signal != 'quoted'
),

blended as (
    select
        run,
        weights.method,
        weights.target,
        features.compound,
        features.sequence,
        features.n_sequences,
        features.n_used,
        5 / (1 + exp(-weights.intercept - sum(weights.weight * (features.value - weights.centre)))) as score
    from features
    inner join stored_method_weights as weights using (run, signal)
    group by
        run, weights.method, weights.target, features.compound, features.sequence, features.n_sequences,
        features.n_used, weights.intercept
),

names as (
    select * from stored_method_signals
    where signal = 'name' and value = 1
)

select
    blended.* replace (
        if(blended.target = 'compound' and names.value = 1, 4 + blended.score / 5, blended.score) as score
    ),
    null::varchar as group_name,
    null::double as low,
    null::double as high,
    null::double as standard_error
from blended
left join names using (run, compound, sequence);
