-- A run's sequences as a reader takes them, and whether that reader has read each.
with already_read as (
    select distinct
        compound,
        sequence
    from stored_signals
    where run = $run and reader = $reader
)

select
    compound,
    stored_compounds.modifier,
    stored_compounds.head,
    stored_sequences.sequence,
    stored_sequences.position,
    stored_sequences.passage,
    already_read.sequence is not null as is_read
from stored_sequences
inner join stored_compounds using (run, compound)
left join already_read using (compound, sequence)
where run = $run
order by compound, stored_sequences.position;
