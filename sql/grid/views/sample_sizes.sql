create or replace view sample_sizes as
with used as (
    select
        run,
        compound,
        min_length,
        n_sequences,
        count(*) as n_used
    from samples
    group by run, compound, min_length, n_sequences
)

select
    run,
    min_length,
    n_sequences,
    count(*) as n_compounds,
    count(*) filter (where n_used = n_sequences) as n_filled,
    avg(n_used) as mean_used,
    n_filled * 2 < n_compounds as underfilled
from used
group by run, min_length, n_sequences;

comment on view sample_sizes is 'One row per sample size; underfilled if under half the compounds fill it.';
