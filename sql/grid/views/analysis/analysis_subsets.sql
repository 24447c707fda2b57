create or replace view analysis_subsets as
select
    run,
    feature || ' ' || band as subset,
    compound
from splits
union all
select
    run,
    'without rare' as subset,
    compounds.compound
from compounds
inner join stored_runs using (run)
-- The paper leaves out the compounds that have fewer than 100 sentences.
where compounds.n_sequences >= least(100, stored_runs.max_sequences)
union all
select
    run,
    'without split' as subset,
    compound
from compounds
where not is_split;

comment on view analysis_subsets is 'One row per compound in a band, or kept by one of the side checks.';
