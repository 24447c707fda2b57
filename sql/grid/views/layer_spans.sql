create or replace view layer_spans as
with run_layers as (
    select
        run,
        unnest(generate_series(first_layer, last_layer)) as layer
    from stored_runs
)

select
    lower_layer.run,
    lower_layer.layer as first_layer,
    upper_layer.layer as last_layer,
    upper_layer.layer - lower_layer.layer + 1 as n_layers
from run_layers as lower_layer
inner join run_layers as upper_layer
    on lower_layer.run = upper_layer.run and lower_layer.layer <= upper_layer.layer;

comment on view layer_spans is 'One row per contiguous range of the layers that a run stores.';
