create or replace view hosted_scores as
select * from stored_method_scores
where run is not null
union all by name
select of_files.* replace (method_sources.run as run)
from stored_method_scores as of_files
inner join method_sources using (method)
where of_files.run is null and method_sources.kind = 'file';

comment on view hosted_scores is 'One row per stored score, with those of score files under every run.';
