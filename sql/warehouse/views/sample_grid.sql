create or replace view sample_grid as
with sizes as (
    select
        run,
        unnest(sizes_up_to(max_sequences)) as n_sequences
    from stored_runs
),

lengths as (select unnest([3, 20]) as min_length)

select
    sizes.run,
    lengths.min_length,
    sizes.n_sequences
from sizes
cross join lengths;

comment on view sample_grid is 'One row per minimum length and sample size that a run sweeps.';
