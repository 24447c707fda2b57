-- Token-level and type-level scores for some compounds, from their cosines and their samples' sums.
with members as (
    select
        compound,
        sequence,
        unnest(sample_ids) as sample_id
    from swept_sequences
),

token_level as (
    select
        members.sample_id,
        estimates.first_layer,
        estimates.last_layer,
        estimates.pooling,
        'token' as aggregation,
        avg(columns('-'))
    from with_composites('swept_cosines') as estimates
    inner join members using (compound, sequence)
    group by members.sample_id, estimates.first_layer, estimates.last_layer, estimates.pooling
),

pooled as (
    select
        sample_id,
        pooling as pooled_by,
        -- The sums are already weighted by their numbers of subwords, so every weight here is 1.
        unnest(cosines_of_spans(list(vectors), [1, 1, 1, 1], $layers, $spans), max_depth := 2)
    from swept_sums
    group by sample_id, pooled_by
),

type_cosines as (
    select
        * exclude (pooled_by),
        'type' as aggregation
    from pooled
    where (pooling = 'sum') = (pooled_by = 'sum')
),

both_levels as (
    select * from token_level
    union all by name
    select * from with_composites('type_cosines')
)

select
    $run as run,
    swept_samples.* exclude (sample_id, sequences),
    len(swept_samples.sequences) as n_used,
    both_levels.* exclude (sample_id)
from both_levels
inner join swept_samples using (sample_id)
where swept_samples.resample = 0 or both_levels.pooling != 'concat'
order by swept_samples.resample, both_levels.first_layer, both_levels.last_layer;
