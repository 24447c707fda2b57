-- The signals of some compounds: each word against each context in every space, and the words against each
-- other. A sequence with an undefined cosine has no signals at all.
insert into stored_method_signals by name
with vectors as materialized (
    select * from stored_method_vectors
    where run = $run and list_contains($compounds, compound)
),

with_context as (
    select
        compound,
        contexts.sequence,
        space || '_' || words.role as signal,
        -- cosine() takes one width at a time, and padding with zeros changes no angle.
        cosine(list_resize(words.vector, 768, 0), list_resize(contexts.vector, 768, 0)) as value
    from vectors as contexts
    inner join vectors as words using (compound, space)
    where contexts.role = 'context' and words.role != 'context'
),

pairs as (
    select
        compound,
        cosine(modifiers.vector, heads.vector) as value
    from vectors as modifiers
    inner join vectors as heads using (compound, space)
    where modifiers.role = 'modifier' and heads.role = 'head' and space = $pair_space
),

signals as (
    select * from with_context
    union all by name
    select
        compound,
        marks.sequence,
        unnest(['pair', 'quoted', 'name']) as signal,
        unnest([pairs.value, marks.is_quoted::double, marks.is_name::double]) as value
    from marks
    inner join pairs using (compound)
)

select
    $run as run,
    *
from signals
qualify bool_and(value is not null) over (partition by compound, sequence);
