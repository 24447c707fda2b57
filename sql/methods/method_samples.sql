-- What a method scores of a run, besides each sequence: each compound at each sample size, and in each group.
select
    compound,
    samples.n_sequences,
    null::varchar as group_name,
    list(sequence order by stored_sequences.position) as sequences
from samples
inner join stored_sequences using (run, compound, sequence)
where run = $run and samples.min_length = (select min(sample_grid.min_length) from sample_grid)
group by compound, samples.n_sequences
union all
select
    compound,
    null as n_sequences,
    group_name,
    sequences
from stored_groups
where run = $run;
