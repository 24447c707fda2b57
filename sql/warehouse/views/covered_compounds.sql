create or replace view covered_compounds as
select
    run,
    compound,
    count(*) as n_sequences
from stored_sequences
group by run, compound
union all
select
    run,
    stored_compounds.compound,
    0 as n_sequences
from stored_compounds
inner join stored_runs using (run)
where stored_runs.max_sequences = 0;

comment on view covered_compounds is
'One row per compound that a run can score: from its sentences, or in a run without any from its words.';
