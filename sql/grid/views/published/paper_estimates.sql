-- Miletić and Schulte im Walde (2023), Table 2. This is the one place that states the paper's setting.
create or replace view paper_estimates as
select
    unnest(['compound', 'head', 'modifier']) as target,
    unnest(['comb-cont', 'head-cont', 'modif-cont']) as estimate,
    1 as layer,
    'avg' as pooling,
    3 as min_length,
    'token' as aggregation,
    'cosines: only the order means anything' as scale;

comment on view paper_estimates is 'One row per target: the paper''s best setting.';
