create or replace view group_scores as
with members as (
    select
        * exclude (sequences),
        unnest(sequences) as sequence
    from stored_groups
),

-- The paper's best setting, whatever the ratings say: layer 1, or the nearest that the run has.
readings as (
    select
        estimates.run,
        estimates.compound,
        estimates.sequence,
        estimates.first_layer as layer,
        estimates."comb-cont" as compound_score,
        estimates."head-cont" as head_score,
        estimates."modif-cont" as modifier_score
    from with_composites('stored_cosines') as estimates
    inner join stored_runs
        on
            estimates.run = stored_runs.run
            and estimates.first_layer = least(greatest(1, stored_runs.first_layer), stored_runs.last_layer)
    where
        estimates.last_layer = estimates.first_layer
        and estimates.pooling = 'avg'
        and stored_runs.group_by is not null
)

select
    run,
    compound,
    members.group_name,
    members.n_occurrences,
    readings.layer,
    count(readings.compound_score) as n_used,
    avg(readings.compound_score) as compound_score,
    stddev_samp(readings.compound_score) / sqrt(n_used) as standard_error,
    avg(readings.head_score) as head_score,
    avg(readings.modifier_score) as modifier_score
from members
inner join readings using (run, compound, sequence)
group by run, compound, members.group_name, members.n_occurrences, readings.layer;

comment on view group_scores is 'One row per compound and group (--group-by), by the paper''s best setting.';
