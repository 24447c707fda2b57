create or replace view runs as
with counts as (
    select
        run,
        count(*) as n_compounds,
        sum(n_sequences)::bigint as n_sequences
    from covered_compounds
    group by run
)

select
    stored_runs.*,
    stored_evaluations.rating_set,
    counts.n_compounds,
    counts.n_sequences
from stored_runs
left join counts on stored_runs.run = counts.run
left join stored_evaluations on stored_runs.run = stored_evaluations.run and stored_evaluations.is_default;

comment on view runs is 'One row per finished run, with its signature and default rating set.';
