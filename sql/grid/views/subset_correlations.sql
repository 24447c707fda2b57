-- Computes the rows of `correlations` for a subset of the compounds.
-- `chosen` names any relation with a column `compound`.
create or replace macro subset_correlations(chosen, of_run := null, of_rating_set := null) as table
    with subset_key as (
        select
            coalesce(of_run, selected_run()) as run,
            coalesce(of_rating_set, selected_rating_set()) as rating_set
    ),

    subset_scores as (
        select
            {
                first_layer: first_layer,
                last_layer: last_layer,
                pooling: pooling,
                min_length: min_length,
                n_sequences: n_sequences,
                estimate: estimate,
                aggregation: aggregation
            } as setting,
            compound as item,
            score
        from scores
        where run = (select subset_key.run from subset_key)
    ),

    subset_ratings as (
        select
            target as judgement,
            compound as item,
            rating
        from stored_ratings
        where
            rating_set = (select subset_key.rating_set from subset_key)
            and sequence is null
            and compound in (select members.compound from query_table(chosen) as members)  -- noqa: RF03
    )

    select
        subset_key.*,
        unnest(correlated.setting),
        correlated.judgement as target,
        correlated.rho,
        correlated.n_items as n_compounds
    from rank_correlations('subset_scores', 'subset_ratings') as correlated
    cross join subset_key;
