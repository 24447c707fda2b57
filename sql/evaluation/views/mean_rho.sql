-- A method's rho is the mean over its folds, and most methods have one.
-- `judged` has fold, compound, item, score and rating, as in rated_scores. Its other columns are grouped by.
create or replace macro mean_rho(judged) as table
    with figures as (
        select
            * exclude (compound, item, score, rating),
            spearman(score, rating) as rho
        from query_table(judged)
        group by all
        union all by name
        select
            * exclude (fold, compound, item, score, rating),
            count(distinct compound) as n_compounds,
            count(distinct item) as n_items
        from query_table(judged)
        group by all
    )

    select
        * exclude (fold, rho, n_compounds, n_items),
        avg(rho) as rho,
        max(n_compounds) as n_compounds,
        max(n_items) as n_items
    from figures
    group by all;
