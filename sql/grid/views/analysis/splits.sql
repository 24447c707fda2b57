create or replace view splits as
with fifths as (
    select
        run,
        head_properties.feature,
        compounds.compound,
        head_properties.value,
        -- Compounds with equal values go in alphabetical order, so that the bands stay equal in size.
        ntile(5) over (
            partition by run, head_properties.feature order by head_properties.value, compounds.compound
        ) as fifth
    from compounds
    inner join head_properties using (run, head)
    where compounds.n_sequences > 0
)

select
    run,
    feature,
    case fifth when 1 then 'low' when 3 then 'mid' else 'high' end as band,
    compound,
    value
from fifths
where fifth in (1, 3, 5);

comment on view splits is 'One row per compound in the first, third or last fifth by a property of its head.';
