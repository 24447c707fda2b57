create or replace view method_group_scores as
with of_sentences as (
    select
        * exclude (has_its_layer),
        'paper' as method
    from paper_sequence_scores
    union all by name
    select
        run,
        method,
        hosted_scores.compound,
        hosted_scores.sequence,
        hosted_scores.target,
        hosted_scores.score,
        method_sources.scale
    from hosted_scores
    inner join method_sources using (run, method)
    where method_sources.kind != 'model'
),

long as (
    select
        run,
        of_sentences.method,
        of_sentences.scale,
        of_sentences.layer,
        compound,
        group_members.group_name,
        of_sentences.target,
        avg(of_sentences.score) as score,
        stddev_samp(of_sentences.score) / sqrt(count(of_sentences.score)) as standard_error,
        count(of_sentences.score) as n_used
    from group_members
    inner join of_sentences using (run, compound, sequence)
    group by all
    union all by name
    -- These methods score a group as they do a compound, which is no mean of its sentences' scores.
    select * from stored_method_scores
    inner join stored_methods using (run, method)
    where stored_method_scores.group_name is not null
)

select
    run,
    long.method,
    long.scale,
    compound,
    group_name,
    stored_groups.n_occurrences,
    long.layer,
    coalesce(max(long.n_used) filter (where long.target = 'compound'), max(long.n_used)) as n_used,
    max(long.score) filter (where long.target = 'compound') as compound_score,
    max(long.standard_error) filter (where long.target = 'compound') as standard_error,
    max(long.score) filter (where long.target = 'head') as head_score,
    max(long.score) filter (where long.target = 'modifier') as modifier_score
from long
inner join stored_groups using (run, compound, group_name)
group by all;

comment on view method_group_scores is 'One row per method, compound and group (--group-by).';
