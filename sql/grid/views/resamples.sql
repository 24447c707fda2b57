create or replace view resamples as
with draws as (select unnest(generate_series(1, 10)) as resample)

select
    samples.run,
    samples.compound,
    draws.resample,
    samples.min_length,
    10 as n_sequences,
    samples.sequence
from samples
inner join stored_runs on samples.run = stored_runs.run and samples.n_sequences = stored_runs.max_sequences
cross join draws
where stored_runs.max_sequences > 10
-- md5, because hash() may change between versions of DuckDB.
qualify row_number() over (
    partition by samples.run, samples.compound, draws.resample, samples.min_length
    order by md5(concat_ws(' ', stored_runs.seed, draws.resample, samples.sequence))
) <= 10;

comment on view resamples is 'One row per sequence in one of ten seeded draws of 10 from the largest sample.';
