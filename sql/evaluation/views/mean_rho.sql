-- A method's rho and AUC are the means over its folds, and most methods have one. `judged` has fold,
-- compound, item, score, rating and is_literal, as in rated_scores. Its other columns are grouped by.
-- The counts come from lists, because DuckDB 2.0 fails to push a long `run in (...)` into a union here.
create or replace macro mean_rho(judged) as table
    with folds as (
        select
            * exclude (compound, item, score, rating, is_literal),
            spearman(score, rating) as rho,
            roc_auc(score, is_literal) as auc,
            list(compound) as compounds,
            list(item) as items
        from query_table(judged)
        group by all
    )

    select
        * exclude (fold, rho, auc, compounds, items),
        avg(rho) as rho,
        list_unique(flatten(list(compounds)))::bigint as n_compounds,
        list_unique(flatten(list(items)))::bigint as n_items,
        avg(auc) as auc
    from folds
    group by all;
