create or replace view method_sequence_scores as
select
    run,
    compound,
    sequence,
    method,
    target,
    score
from hosted_scores
where sequence is not null
union all
select
    run,
    compound,
    sequence,
    'paper' as method,
    target,
    score
from paper_sequence_scores
where has_its_layer;

comment on view method_sequence_scores is 'One row per sequence, method and target.';
