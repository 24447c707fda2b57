create or replace view missing_vectors as
with looked_up as (
    select
        vector_set,
        compound,
        unnest(['compound', 'modifier', 'head']) as role,
        unnest([compound, modifier, head]) as word,
        unnest([compound_spelling, modifier_spelling, head_spelling]) as spelling
    from compound_vectors
    where compound in (
        select own.compound from listed_compounds as own
        where not own.is_only_of_benchmark
    )
)

select distinct
    vector_set,
    word,
    role,
    compound
from looked_up
where spelling is null;

comment on view missing_vectors is 'One row per word of a listed compound that a vector set lacks.';
