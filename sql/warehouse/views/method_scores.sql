create or replace view method_scores as
select
    run,
    compound,
    method,
    n_sequences,
    target,
    score,
    n_used,
    low,
    high
from scores_per_run
where is_listed and rating_set is null and sequence is null and group_name is null;

comment on view method_scores is 'One row per compound, method, sample size and target.';
