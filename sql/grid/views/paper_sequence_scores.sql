create or replace view paper_sequence_scores as
-- Narrowed before `by_estimate`, so that only these rows are made long.
with chosen as (
    select * from stored_cosines
    semi join paper_settings using (run, first_layer, last_layer, pooling)
),

estimated as (select * from with_composites('chosen'))

select
    run,
    long.compound,
    long.sequence,
    paper_settings.target,
    long.score,
    paper_settings.first_layer as layer,
    paper_settings.has_its_layer,
    paper_settings.scale
from by_estimate('estimated') as long
inner join paper_settings using (run, estimate);

comment on view paper_sequence_scores is 'One row per sequence and target, under `paper_settings`.';
