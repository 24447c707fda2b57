-- Format 2's intervals were too narrow for few sentences. They become Student's t on the standard error.
-- The ends of a scale were stored only in its description.
with described as (
    select
        scores.*,
        critical_ts(scores.n_used - 1) * scores.standard_error as margin,
        case
            when starts_with(methods.scale, 'cosines') then ['-1', if(scores.target = 'compound', '3', '1')]
            else string_split(regexp_extract(
                replace(methods.scale, ' (idiomatic)', ''),
                '(\S+ to \S+)(?:, as in| \(literal| \(' || scores.target || ')',
                1
            ), ' to ')
        end as ends
    from old_stored_method_scores as scores
    left join old_stored_methods as methods
        on scores.run is not distinct from methods.run and scores.method = methods.method
)

select
    method_id(run, method) as method_id,
    * exclude (run, method, low, high, margin, ends),
    if(margin is null, null, greatest(score - margin, try_cast(ends[1] as double))) as low,
    if(margin is null, null, least(score + margin, try_cast(ends[2] as double))) as high
from described
-- Format 2's views computed the scores of the grid and of word vectors. Format 3 stores them with the rest.
union all by name
select * from grid_method_scores(null)
union all by name
select * from static_method_scores
union all by name
select * from classifier_method_scores;
