create or replace view group_scores as
select
    run,
    compound,
    group_name,
    n_occurrences,
    layer,
    n_used,
    compound_score,
    standard_error,
    head_score,
    modifier_score,
    method,
    scale
from method_group_scores
where layer is not null;

comment on view group_scores is 'One row per compound and group (--group-by), by the paper''s best setting.';
