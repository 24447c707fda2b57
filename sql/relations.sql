-- The warehouse's views, and what one row of each is.
select distinct on (view_name)
    view_name as relation,
    comment
from duckdb_views()
where database_name in (current_database(), 'temp') and not internal and not starts_with(view_name, 'stored_')
order by view_name asc, temporary desc;
