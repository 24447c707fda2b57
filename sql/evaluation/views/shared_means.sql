-- One row per method and group: its mean scores over the compounds that every group has.
-- `grouped` has the columns of method_group_scores.
create or replace macro shared_means(grouped) as table
    with counted as (
        select
            *,
            count(*) over (partition by run, method, compound)
            = count(distinct group_name) over (partition by run, method) as is_shared
        from query_table(grouped)
        where compound_score is not null
    )

    select
        run,
        method,
        scale,
        group_name,
        count(*) filter (where is_shared) as n_shared,
        avg(compound_score) filter (where is_shared) as compound_score,
        avg(head_score) filter (where is_shared) as head_score,
        avg(modifier_score) filter (where is_shared) as modifier_score,
        count(*) as n_compounds
    from counted
    group by run, method, scale, group_name;
