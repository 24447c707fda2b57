-- Each compound's score in each group, beside the group's mean over the compounds that all groups share.
-- A score that moves with that mean shows a change of genre, not of meaning.
-- Parameters: method (default: that of `ncdb score` if `ncdb methods` has stored it, else paper), compound.
with scored as (
    select * from scores_by_group(selected_method())
    where run = selected_run()
)

select
    scored.compound,
    group_name,
    scored.n_used,
    scored.compound_score,
    scored.standard_error,
    group_means.compound_score as group_mean,
    group_means.n_shared,
    scored.head_score,
    scored.modifier_score,
    scored.method,
    scored.scale
from scored
inner join shared_means('scored') as group_means using (group_name)
where scored.compound = coalesce(getvariable('compound'), scored.compound)
order by scored.compound, try_cast(group_name as double), group_name;
