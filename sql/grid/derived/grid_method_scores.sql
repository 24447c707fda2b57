-- The rows that a load adds to the table of scores: the paper's setting, the best one and the held-out
-- halves. They are those of one run, or with NULL of every run.
create or replace temp macro grid_method_scores(of_run) as table
    with settings as (
        select * from grid_method_settings
        where run = coalesce(of_run, run)
    ),

    -- Both are narrowed before `by_estimate`, so that only these rows are made long.
    of_compounds as (
        select * from stored_scores
        semi join settings using (run, first_layer, last_layer, pooling, min_length, n_sequences, aggregation)
        where run = coalesce(of_run, run) and resample = 0
    ),

    cosines as (
        select * from stored_cosines
        semi join settings using (run, first_layer, last_layer, pooling)
        where run = coalesce(of_run, run)
    ),

    of_sentences as (select * from with_composites('cosines')),

    scored as (
        select
            settings.*,
            long.compound,
            null::varchar as sequence,
            long.score,
            long.n_used
        from by_estimate('of_compounds') as long
        inner join settings
            using (run, first_layer, last_layer, pooling, min_length, n_sequences, estimate, aggregation)
        where settings.level = 'compound'
        union all
        select
            settings.*,
            long.compound,
            long.sequence,
            long.score,
            null as n_used
        from by_estimate('of_sentences') as long
        inner join settings using (run, first_layer, last_layer, pooling, estimate)
        where settings.level = 'sentence'
    ),

    rated as (
        select
            stored_sequences.run,
            rated_items.rating_set,
            rated_items.target,
            rated_items.level,
            list(distinct rated_items.compound) as compounds
        from rated_items
        inner join stored_sequences
            on
                rated_items.compound = stored_sequences.compound
                and coalesce(rated_items.sequence = stored_sequences.sequence, true)
        where stored_sequences.run = coalesce(of_run, stored_sequences.run)
        group by all
    ),

    dealt as (
        select
            * exclude (compounds),
            unnest(compounds) as compound,
            unnest(held_out_folds(compounds)) as folds
        from rated
    ),

    held_out as (
        select
            * exclude (folds),
            unnest(folds) as fold
        from dealt
    ),

    kept as (
        select * from scored
        where fold is null
        union all
        select * from scored
        semi join held_out using (run, rating_set, target, level, compound, fold)
    )

    select
        method_id(run, method) as method_id,
        target,
        compound,
        sequence,
        -- The size of a chosen setting's sample is part of the choice.
        if(method = 'paper' and level = 'compound', n_sequences, null) as n_sequences,
        rating_set,
        fold,
        score::double as score,
        n_used
    from kept
    where score is not null;
