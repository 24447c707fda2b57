-- Each compound's scores by $method, its ratings and its error, and the sentences that $sentence_method
-- scores highest and lowest.
with usable as (
    select * from scores_per_run
    where run = $run and coalesce(rating_set = $rating_set, true) and fold is null and group_name is null
),

largest as (
    select * from usable
    where method = $method and sequence is null
    qualify n_sequences is not distinct from max(n_sequences) over ()
),

scored as (
    select
        compound,
        map(list(target), list(score)) as of_target,
        max(n_used) filter (where target = $target) as n_used
    from largest
    group by compound
),

rated as (
    select
        compound,
        map(list(target), list(rating)) as of_target
    from stored_ratings
    where rating_set = $rating_set and sequence is null
    group by compound
),

errors as (
    select * from rated_scores
    where
        (run, rating_set, method, target, level) = ($run, $rating_set, $method, $target, 'compound')
        and fold is null
),

sentences as (
    select
        compound,
        usable.score,
        {
            text: stored_sequences.text,
            modifier: [stored_sequences.modifier_start, stored_sequences.modifier_end],
            head: [stored_sequences.head_start, stored_sequences.head_end]
        } as sentence
    from usable
    inner join stored_sequences using (run, compound, sequence)
    where usable.method = $sentence_method and usable.target = $target
),

extremes as (
    select
        compound,
        arg_max(sentence, score) as most_literal,
        if(count(score) > 1, arg_min(sentence, score), null) as least_literal
    from sentences
    group by compound
)

select
    compound,
    scored.of_target['compound'] as score,
    rated.of_target['compound'] as rating,
    round(errors.rank_error)::integer as rank_error,
    scored.of_target['head'] as head_score,
    rated.of_target['head'] as head_rating,
    scored.of_target['modifier'] as modifier_score,
    rated.of_target['modifier'] as modifier_rating,
    if(compounds.n_sequences = 0, 0, scored.n_used) as n_used,
    extremes.most_literal,
    extremes.least_literal
from compounds
left join scored using (compound)
left join rated using (compound)
left join errors using (compound)
left join extremes using (compound)
where compounds.run = $run
order by abs(errors.rank_error) desc, scored.of_target['compound'] desc, compound asc;
