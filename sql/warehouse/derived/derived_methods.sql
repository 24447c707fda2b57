-- The methods whose scores follow from other tables, and which `Warehouse.refresh` keeps up to date.
create or replace temp view derived_methods as
select * from grid_methods
union all by name
select * from static_methods
union all by name
select * from classifier_methods;
