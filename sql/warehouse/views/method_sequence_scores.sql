create or replace view method_sequence_scores as
select
    run,
    compound,
    sequence,
    method,
    target,
    score
from scores_per_run
where is_listed and rating_set is null and sequence is not null;

comment on view method_sequence_scores is 'One row per sequence, method and target.';
