create or replace view paper_estimates as
select
    unnest(['compound', 'head', 'modifier']) as target,
    unnest(['comb-cont', 'head-cont', 'modif-cont']) as estimate,
    1 as first_layer,
    1 as last_layer,
    'avg' as pooling;

comment on view paper_estimates is 'One row per target: the paper''s best layers, pooling and estimate.';
