-- The scores that the report shows for each compound and sentence: those of $method. For `grid` they are
-- each target's best setting's, and for a target without ratings the paper's setting's.
create or replace temp table featured_settings as
with candidates as (
    select
        *,
        1 as preference
    from best_settings
    where rating_set = $rating_set and $method = 'grid'
    union all by name
    select
        *,
        2 as preference
    from paper_settings
)

select * from candidates
where run = $run
qualify row_number() over (partition by target order by preference) = 1;

create or replace temp table featured_scores as
with of_settings as (
    select * from stored_scores
    semi join featured_settings
        using (run, first_layer, last_layer, pooling, min_length, n_sequences, aggregation)
    where resample = 0 and $method in ('grid', 'paper')
)

select
    long.compound,
    featured_settings.target,
    long.score::double as score,
    long.n_used
from by_estimate('of_settings') as long
inner join featured_settings
    using (first_layer, last_layer, pooling, min_length, n_sequences, estimate, aggregation)
union all
select
    compound,
    target,
    score,
    n_used
from hosted_scores
where run = $run and method = $method and sequence is null and group_name is null
qualify n_sequences is not distinct from max(n_sequences) over ()
union all
select
    compound,
    target,
    score,
    null as n_used
from static_method_scores
where rating_set = $rating_set and method = $method;

create or replace temp table featured_sentences as
with of_settings as (
    select * from stored_cosines
    semi join featured_settings using (run, first_layer, last_layer, pooling)
    where $sentence_method in ('grid', 'paper')
),

estimated as (select * from with_composites('of_settings'))

select
    long.compound,
    long.sequence,
    long.score
from by_estimate('estimated') as long
inner join featured_settings using (first_layer, last_layer, pooling, estimate)
where featured_settings.target = $target
union all
select
    compound,
    sequence,
    score
from hosted_scores
where run = $run and method = $sentence_method and target = $target and sequence is not null;

create or replace temp table featured_errors as
with judged as (
    select
        featured_scores.*,
        stored_ratings.rating,
        target as trial
    from featured_scores
    inner join stored_ratings using (compound, target)
    where
        stored_ratings.rating_set = $rating_set
        and stored_ratings.sequence is null
        and featured_scores.score is not null
)

select * from with_rank_errors('judged');
