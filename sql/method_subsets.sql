-- Each method's rho, and any AUC, for each value of a column of the ratings file.
-- Parameter: column (default subset).
with judged as (
    select
        level,
        target,
        other_columns[coalesce(getvariable('column'), 'subset')] as value,
        method,
        fold,
        compound,
        item,
        score,
        rating,
        is_literal
    from rated_scores
    where run is not distinct from selected_run() and rating_set = selected_rating_set() and is_judged
)

select * exclude (level, n_items) from mean_rho('judged')
where value is not null
order by level asc, target asc, value asc, coalesce(auc, rho) desc, method asc;
