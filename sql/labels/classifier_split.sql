-- Assigns examples (compound, head, is_noncompositional) to train, validation and test, stratified by label.
-- The unit that is assigned is a compound in the random split, and a head with all its compounds otherwise.
-- Units are shuffled by MD5, which unlike hash() is the same in every version of DuckDB.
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

shuffled as (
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
        when shuffled.share < 0.3 then 'test'
        when shuffled.share < 0.3 + 0.7 * 0.15 then 'validation'
        else 'train'
    end as part
from members
inner join shuffled using (unit)
order by members.compound;
