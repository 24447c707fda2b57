create or replace view group_scores as
select
    run,
    grouped.compound,
    grouped.group_name,
    grouped.n_occurrences,
    paper_settings.first_layer as layer,
    grouped.* exclude (run, method, scale, compound, group_name, n_occurrences),
    grouped.method,
    grouped.scale
from scores_by_group('paper') as grouped
inner join paper_settings using (run)
where paper_settings.target = 'compound';

comment on view group_scores is 'One row per compound and group (--group-by), by the paper''s best setting.';
