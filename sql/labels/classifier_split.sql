-- Reads examples (compound, head, is_noncompositional). Whole units go to a part: compounds for the random
-- split, heads for the other. The order is by MD5, which unlike hash() is the same in every DuckDB.
with members as (
    select
        compound,
        head,
        is_noncompositional,
        case when $split = 'random' then compound else lower(head) end as unit
    from examples
),

units as (
    select
        unit,
        count(*) as size,
        avg(is_noncompositional::int) >= 0.5 as stratum
    from members
    group by unit
),

dealt as (
    select
        unit,
        (sum(size) over (partition by stratum order by md5($seed::varchar || ':' || unit)) - size / 2)
        / sum(size) over (partition by stratum) as share
    from units
)

select
    $split as split,
    $seed as seed,
    members.compound,
    members.head,
    members.is_noncompositional,
    case
        when dealt.share < 0.3 then 'test'
        when dealt.share < 0.3 + 0.7 * 0.15 then 'validation'
        else 'train'
    end as part
from members
inner join dealt using (unit)
order by members.compound;
