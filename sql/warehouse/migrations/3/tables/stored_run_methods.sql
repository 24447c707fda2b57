select
    run,
    method_id(run, method) as method_id,
    is_default
from old_stored_methods
where run is not null
union all
select
    run,
    method_id,
    false as is_default
from grid_methods;
