create or replace view listed_compounds as
select
    compound,
    modifier,
    head
from rated_compounds
union
select
    compound,
    modifier,
    head
from stored_labels;

comment on view listed_compounds is 'One row per compound and parse in any rating set or label set.';
