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
    count(*) over alike as n_rated,
    -- What the methods are ranked and tested by.
    case when count(distinct rating) over alike = 2 then 'auc' else 'rho' end as measure,
    case when measure = 'auc' then rating = max(rating) over alike end as is_literal
from levelled
window alike as (partition by rating_set, target, level);

comment on view rated_items is 'One row per rating, numbered from 0 among those of its target and level.';
