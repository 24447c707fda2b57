-- The warehouse's views, and what one row of each is.
select distinct on (view_name)
    view_name as relation,
    comment
from duckdb_views()
where
    database_name in (current_database(), 'temp')
    and not internal
    and (comment is not null or not temporary)
order by view_name asc, temporary desc;
