create or replace view listed_compounds as
with listed as (
    select * from rated_compounds
    union all by name
    select
        compound,
        modifier,
        head
    from stored_labels
)

select
    compound,
    modifier,
    head,
    bool_and(is_of_benchmark(rating_set)) as is_only_of_benchmark
from listed
group by all;

comment on view listed_compounds is 'One row per compound and parse in any rating set or label set.';
