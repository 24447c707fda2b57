-- One row per group: its mean scores over the compounds that every group has.
-- `grouped` has one method's scores in one run, with the columns of scores_by_group.
create or replace macro shared_means(grouped) as table
    with counted as (
        select
            *,
            count(*) over (partition by compound) = count(distinct group_name) over () as is_shared
        from query_table(grouped)
        where compound_score is not null
    )

    select
        method,
        scale,
        group_name,
        count(*) filter (where is_shared) as n_shared,
        avg(compound_score) filter (where is_shared) as compound_score,
        avg(head_score) filter (where is_shared) as head_score,
        avg(modifier_score) filter (where is_shared) as modifier_score,
        count(*) as n_compounds
    from counted
    group by method, scale, group_name;
