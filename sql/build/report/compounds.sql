-- Each compound under one setting, with its error and the sentences that score highest and lowest.
with scored as (
    select
        compound,
        score,
        n_used
    from scores
    where
        run = $run and first_layer = $first_layer and last_layer = $last_layer and pooling = $pooling
        and min_length = $min_length and n_sequences = $n_sequences and estimate = $estimate
        and aggregation = $aggregation
),

errors as (
    select
        compound,
        rank_error
    from compound_errors
    where run = $run and rating_set = $rating_set and target = $target
),

rated as (
    select
        compound,
        rating
    from stored_ratings
    where rating_set = $rating_set and target = $target and sequence is null
),

sentences as (
    select
        compound,
        sequence_scores.score,
        {
            text: stored_sequences.text,
            modifier_start: stored_sequences.modifier_start,
            modifier_end: stored_sequences.modifier_end,
            head_start: stored_sequences.head_start,
            head_end: stored_sequences.head_end
        } as sentence
    from sequence_scores
    inner join stored_sequences using (run, compound, sequence)
    where
        run = $run and sequence_scores.first_layer = $first_layer and sequence_scores.last_layer = $last_layer
        and sequence_scores.pooling = $pooling and sequence_scores.estimate = $estimate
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
    scored.score::double as score,
    rated.rating,
    round(errors.rank_error)::integer as rank_error,
    coalesce(scored.n_used, 0) as n_used,
    extremes.most_literal,
    extremes.least_literal
from stored_compounds
left join scored using (compound)
left join rated using (compound)
left join errors using (compound)
left join extremes using (compound)
where stored_compounds.run = $run
order by abs(errors.rank_error) desc, scored.score desc, compound asc;
