create or replace view rated_scores as
with largest_samples as (
    select * from method_scores
    qualify n_sequences is not distinct from max(n_sequences) over (partition by run, method)
),

of_compounds as (
    select
        leaderboards.rating_set,
        largest_samples.*
    from largest_samples
    inner join leaderboards on largest_samples.run is not distinct from leaderboards.run
    union all by name
    select * from static_method_scores inner join leaderboards using (rating_set)
),

of_sentences as materialized (
    select
        leaderboards.rating_set,
        method_sequence_scores.*
    from method_sequence_scores
    inner join leaderboards on method_sequence_scores.run is not distinct from leaderboards.run
    where leaderboards.rating_set in (
        select stored_ratings.rating_set from stored_ratings
        where stored_ratings.sequence is not null
    )
),

judged as (
    select * from of_sentences inner join stored_ratings using (rating_set, compound, target, sequence)
    union all by name
    -- A method that scores no sentences gives each of them its compound's score.
    select * from of_compounds
    inner join stored_ratings using (rating_set, compound, target)
    where stored_ratings.sequence is null or not exists (
        select 1 from of_sentences
        where
            of_sentences.run is not distinct from of_compounds.run
            and of_sentences.method = of_compounds.method
    )
)

select
    run,
    rating_set,
    method,
    target,
    case when sequence is null then 'compound' else 'sentence' end as level,
    compound,
    sequence,
    score::double as score,
    rating
from judged
where score is not null;

comment on view rated_scores is 'One row per method and rated compound or sentence that it scores.';
