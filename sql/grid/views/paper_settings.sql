create or replace view paper_settings as
with nearest as (
    select
        stored_runs.run,
        stored_runs.max_sequences as n_sequences,
        paper_estimates.*,
        least(greatest(paper_estimates.layer, stored_runs.first_layer), stored_runs.last_layer) as first_layer
    from stored_runs
    cross join paper_estimates
    where stored_runs.first_layer is not null
)

select
    * exclude (layer),
    first_layer as last_layer,
    first_layer = layer as has_its_layer
from nearest;

comment on view paper_settings is 'One row per run and target: the paper''s setting, at the nearest layer.';
