create or replace view scores_per_run as
select
    methods_per_run.run,
    methods_per_run.method,
    methods_per_run.scale,
    methods_per_run.is_listed,
    stored_method_scores.*
from methods_per_run
inner join stored_method_scores on methods_per_run.method_id = stored_method_scores.method_id;

comment on view scores_per_run is 'One row per stored score, under each run that has its method.';
