create or replace view samples as
select
    sample_grid.run,
    stored_sequences.compound,
    sample_grid.min_length,
    sample_grid.n_sequences,
    stored_sequences.sequence
from sample_grid
inner join stored_sequences
    on sample_grid.run = stored_sequences.run and sample_grid.min_length <= stored_sequences.n_tokens
qualify row_number() over (
    partition by sample_grid.run, stored_sequences.compound, sample_grid.min_length, sample_grid.n_sequences
    order by stored_sequences.position
) <= sample_grid.n_sequences;

comment on view samples is 'One row per sequence in a sample: the first n_sequences that are long enough.';
