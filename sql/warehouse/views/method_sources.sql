create or replace view method_sources as
select
    run,
    method,
    kind,
    scale,
    source,
    reads_ratings,
    fitted_on,
    is_default,
    description
from methods_per_run
where is_listed;

comment on view method_sources is 'One row per run and method: what it is, its scale and where it came from.';
