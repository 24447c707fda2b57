create or replace view compounds as
with counts as (
    select
        run,
        compound,
        count(*) as n_sequences,
        count(*) filter (where windowed) as n_windowed,
        -- Judged by the usual spelling: one sentence in capitals does not make a word unknown.
        median(greatest(modifier_pieces, head_pieces)) > 1 as is_split
    from stored_sequences
    left join stored_pieces using (run, compound, sequence)
    group by run, compound
)

select
    stored_compounds.*,
    coalesce(counts.n_sequences, 0) as n_sequences,
    coalesce(counts.n_windowed, 0) as n_windowed,
    counts.is_split
from stored_compounds
left join counts on stored_compounds.run = counts.run and stored_compounds.compound = counts.compound;

comment on view compounds is 'One row per compound that a run looked for, with how much of it was found.';
