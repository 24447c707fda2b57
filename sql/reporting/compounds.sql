-- Each compound's featured scores and ratings, its error, and the sentences that score highest and lowest.
with scored as (
    select
        compound,
        map(list(target), list(score)) as of_target,
        max(n_used) filter (where target = $target) as n_used
    from featured_scores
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
    select * from featured_errors
    where target = $target
),

sentences as (
    select
        compound,
        featured_sentences.score,
        {
            text: stored_sequences.text,
            modifier_start: stored_sequences.modifier_start,
            modifier_end: stored_sequences.modifier_end,
            head_start: stored_sequences.head_start,
            head_end: stored_sequences.head_end
        } as sentence
    from featured_sentences
    inner join stored_sequences using (compound, sequence)
    where stored_sequences.run = $run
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
