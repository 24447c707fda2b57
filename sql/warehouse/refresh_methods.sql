-- Replaces each derived method that is out of date, and returns the kinds and runs whose scores must be added
-- again. Only the grid has a run.
create or replace temp table outdated_methods as
select
    method_id,
    derived_methods.run,
    derived_methods.kind
from derived_methods
anti join stored_methods using (method_id, fingerprint)
union all
select
    method_id,
    null as run,
    null as kind
from stored_methods
anti join derived_methods using (method_id)
where stored_methods.kind in ('grid', 'static', 'classifier');

delete from stored_method_scores
where method_id in (select outdated_methods.method_id from outdated_methods);

delete from stored_run_methods
where method_id in (select outdated_methods.method_id from outdated_methods);

delete from stored_methods
where method_id in (select outdated_methods.method_id from outdated_methods);

insert into stored_methods by name
select * exclude (run) from derived_methods
semi join outdated_methods using (method_id);

insert into stored_run_methods by name
select
    run,
    method_id,
    false as is_default
from outdated_methods
where run is not null;

select distinct
    kind,
    run
from outdated_methods
where kind is not null;
