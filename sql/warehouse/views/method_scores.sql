create or replace view method_scores as
with of_paper as (
    select * from stored_scores
    semi join paper_settings using (run, first_layer, last_layer, pooling, min_length, aggregation)
    where resample = 0
)

select
    run,
    compound,
    method,
    n_sequences,
    target,
    score,
    n_used,
    low,
    high
from hosted_scores
where sequence is null and group_name is null
union all
select
    run,
    long.compound,
    'paper' as method,
    long.n_sequences,
    paper_settings.target,
    long.score,
    long.n_used,
    null as low,
    null as high
from by_estimate('of_paper') as long
inner join paper_settings using (run, estimate)
where paper_settings.has_its_layer;

comment on view method_scores is 'One row per compound, method, sample size and target.';
