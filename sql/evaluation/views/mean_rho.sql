-- A method's rho is the mean over its folds, and most methods have one.
-- `judged` has fold, compound, item, score and rating, as in rated_scores. Its other columns are grouped by.
-- The counts come from lists, because DuckDB 2.0 fails to push a long `run in (...)` into a union here.
create or replace macro mean_rho(judged) as table
    with folds as (
        select
            * exclude (compound, item, score, rating),
            spearman(score, rating) as rho,
            list(compound) as compounds,
            list(item) as items
        from query_table(judged)
        group by all
    )

    select
        * exclude (fold, rho, compounds, items),
        avg(rho) as rho,
        list_unique(flatten(list(compounds)))::bigint as n_compounds,
        list_unique(flatten(list(items)))::bigint as n_items
    from folds
    group by all;
