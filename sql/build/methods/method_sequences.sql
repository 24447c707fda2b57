-- What the methods of `ncdb score` read of a run: each compound's first sentences, of any length.
select
    compound,
    stored_compounds.modifier,
    stored_compounds.head,
    stored_sequences.sequence,
    stored_sequences.passage
from stored_sequences
inner join stored_compounds using (run, compound)
inner join stored_runs using (run)
where run = $run and stored_sequences.position <= stored_runs.max_sequences
order by compound, stored_sequences.position;
