-- The stored signals of the occurrences in `wanted` (place, name, modifier, head, passage). They come from
-- the run $of_run, or with NULL from any run. An occurrence counts only if it has all the signals $names.
-- The first of $fingerprints that has it serves.
select
    wanted.place,
    stored_signals.signal,
    arg_min_null(stored_signals.value, list_position($fingerprints, stored_signals.reader)) as value
from stored_signals
inner join stored_sequences using (run, compound, sequence)
inner join stored_compounds using (run, compound)
inner join wanted
    on
        stored_sequences.compound = wanted.name
        and stored_compounds.modifier = wanted.modifier
        and stored_compounds.head = wanted.head
        and stored_sequences.passage = wanted.passage
where
    list_contains($fingerprints, stored_signals.reader)
    and list_contains($names, stored_signals.signal)
    and run = coalesce($of_run, run)
group by wanted.place, stored_signals.signal
qualify count(*) over (partition by wanted.place) = len($names);
