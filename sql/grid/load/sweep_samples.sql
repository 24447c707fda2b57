-- The samples to score. Those with the same members, such as a 1,000 that repeats its 100, share a sample_id
-- and are pooled once.
create or replace temp table sweep_samples as
with members as (
    select
        samples.*,
        0 as resample
    from samples
    union all by name
    select * from resamples
),

listed as (
    select
        compound,
        resample,
        min_length,
        n_sequences,
        list(sequence order by sequence) as sequences
    from members
    group by compound, resample, min_length, n_sequences
)

select
    *,
    (dense_rank() over (order by compound, sequences))::integer as sample_id
from listed
order by compound;

create or replace temp table sweep_sequences as
with members as (
    select distinct
        compound,
        sample_id,
        unnest(sequences) as sequence
    from sweep_samples
),

memberships as (
    select
        compound,
        sequence,
        list(sample_id) as sample_ids
    from members
    group by compound, sequence
)

select
    compound,
    sequence,
    stored_sequences.position,
    stored_sequences.vector_key,
    coalesce(memberships.sample_ids, []) as sample_ids
from stored_sequences
left join memberships using (compound, sequence)
order by compound, stored_sequences.position;
