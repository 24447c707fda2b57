create or replace view methods_per_run as
with hosts as (
    select run from stored_runs
    union
    select run from leaderboards
    union
    select null as run
    where not exists (select 1 from stored_runs)
),

available as (
    select
        *,
        true as is_own
    from stored_run_methods
    inner join stored_methods using (method_id)
    union all by name
    -- A method that scored no run's sentences can be compared with those of every run.
    select
        *,
        false as is_default,
        false as is_own
    from hosts
    cross join stored_methods
    anti join stored_run_methods using (method_id)
)

select * exclude (is_own) from available
qualify is_own = max(is_own) over (partition by run, method);

comment on view methods_per_run is 'One row per run and method. The run is NULL where there is none.';
