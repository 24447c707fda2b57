create or replace view rated_items as
with levelled as (
    select
        *,
        case when sequence is null then 'compound' else 'sentence' end as level
    from stored_ratings
)

select
    *,
    row_number() over (partition by rating_set, target, level order by compound, sequence) - 1 as item,
    count(*) over (partition by rating_set, target, level) as n_rated
from levelled;

comment on view rated_items is 'One row per rating, numbered from 0 among those of its target and level.';
