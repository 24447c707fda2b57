create or replace view rated_compounds as
select
    rating_set,
    compound,
    modifier,
    head
from stored_rated_compounds;

comment on view rated_compounds is 'One row per compound that a rating set lists, with its two words.';
