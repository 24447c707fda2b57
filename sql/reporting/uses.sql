-- Each compound's sentences, from the one that $method scores highest to the lowest.
select
    compound,
    {
        text: stored_sequences.text,
        modifier: [stored_sequences.modifier_start, stored_sequences.modifier_end],
        head: [stored_sequences.head_start, stored_sequences.head_end]
    } as passage
from scores_per_run as scores
inner join stored_sequences using (run, compound, sequence)
where
    (run, scores.method, scores.target) = ($run, $method, $target)
    and coalesce(scores.rating_set = $rating_set, true)
    and scores.fold is null
order by compound asc, scores.score desc, stored_sequences.position asc;
