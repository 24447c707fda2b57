-- One row per run, compound and group (--group-by): the scores of one method.
create or replace macro scores_by_group(of_method) as table
    with of_one_method as (
        select * from scores_per_run
        where method = of_method and rating_set is null
    ),

    by_target as (
        select * from of_one_method
        where group_name is not null
        union all by name
        -- A method that scores no groups gives each of them the mean of its sentences.
        select
            run,
            of_one_method.method,
            of_one_method.scale,
            compound,
            group_members.group_name,
            of_one_method.target,
            avg(of_one_method.score) as score,
            stddev_samp(of_one_method.score) / sqrt(count(*)) as standard_error,
            count(*) as n_used
        from of_one_method
        inner join group_members using (run, compound, sequence)
        where
            of_one_method.method_id not in (
                select grouped.method_id from of_one_method as grouped
                where grouped.group_name is not null
            )
        group by all
    )

    select
        run,
        by_target.method,
        by_target.scale,
        compound,
        group_name,
        stored_groups.n_occurrences,
        arg_min(by_target.n_used, by_target.target) as n_used,
        max(by_target.score) filter (where by_target.target = 'compound') as compound_score,
        max(by_target.standard_error) filter (where by_target.target = 'compound') as standard_error,
        max(by_target.score) filter (where by_target.target = 'head') as head_score,
        max(by_target.score) filter (where by_target.target = 'modifier') as modifier_score
    from by_target
    inner join stored_groups using (run, compound, group_name)
    group by all;
