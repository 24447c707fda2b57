-- The warehouse's views, and what one row of each is.
select
    view_name as relation,
    comment
from duckdb_views()
where database_name = current_database() and not internal
order by view_name;
