-- One row: how many of the listed compounds the run found in its corpus, and in how many sentences.
select
    count(*) as n_listed,
    count(*) filter (where compounds.n_sequences > 0) as n_found,
    count(*) filter (where compounds.n_sequences >= stored_runs.max_sequences) as n_filled,
    sum(compounds.n_sequences) as n_sequences,
    sum(compounds.n_windowed) as n_windowed,
    list_sort(list(compounds.compound) filter (where compounds.n_sequences = 0)) as not_found
from compounds
inner join stored_runs using (run)
where run = $run;
