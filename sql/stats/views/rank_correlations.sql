-- One row per setting and judgement: Spearman's rho and n_items. On a grid, it is six times as fast as the
-- aggregate `spearman`, and a test holds the two equal.
-- scored has (setting, item, score) and rated has (judgement, item, rating). Settings, judgements and items
-- may be of any type, structs too: the sorts and joins use their 64-bit hashes, which is twice as fast.
create or replace macro rank_correlations(scored, rated) as table
    with rank_ratings as (
        select
            judgement,
            -- Hashed twice, since the hashes of structs are too regular to be combined with xor.
            hash(hash(item)) as item_key,
            rating,
            dense_rank() over (order by judgement) as judgement_key,
            -- Judgements of the same items form a panel, for which the scores are ranked only once.
            bit_xor(hash(hash(item))) over (partition by judgement) as panel
        from query_table(rated)
        where rating is not null
    ),

    rank_panels as (
        select distinct
            panel,
            item_key
        from rank_ratings
    ),

    rank_scores as (
        select
            setting,
            hash(setting) as setting_key,
            hash(hash(item)) as item_key,
            score
        from query_table(scored)
        where score is not null
    ),

    -- A rank here is the items below less the items above: the average rank, doubled and centred. Sums of
    -- these integers are exact, so equal rankings tie exactly.
    ranked_scores as materialized (
        select
            rank_scores.setting_key,
            item_key,
            rank_panels.panel,
            rank() over by_score + count(*) over by_score - count(*) over whole - 1 as score_rank,
            bit_xor(item_key) over whole as coverage
        from rank_scores
        inner join rank_panels using (item_key)
        window
            by_score as (partition by rank_scores.setting_key, rank_panels.panel order by rank_scores.score),
            whole as (partition by rank_scores.setting_key, rank_panels.panel)
    ),

    -- Ratings are ranked among the items that a setting scores; most settings score the same ones.
    rank_coverages as (
        select distinct
            panel,
            coverage,
            item_key
        from ranked_scores
    ),

    ranked_ratings as (
        select
            rank_ratings.judgement_key,
            rank_coverages.*,
            rank() over by_rating + count(*) over by_rating - count(*) over whole - 1 as rating_rank
        from rank_coverages
        inner join rank_ratings using (panel, item_key)
        window
            whole as (partition by rank_ratings.judgement_key, rank_coverages.coverage),
            by_rating as (
                partition by rank_ratings.judgement_key, rank_coverages.coverage order by rank_ratings.rating
            )
    ),

    rank_products as (
        select
            ranked_scores.setting_key,
            ranked_ratings.judgement_key,
            sum(ranked_scores.score_rank * ranked_ratings.rating_rank) as covariance,
            sum(ranked_scores.score_rank * ranked_scores.score_rank) as score_variance,
            sum(ranked_ratings.rating_rank * ranked_ratings.rating_rank) as rating_variance,
            count(*) as n_items
        from ranked_scores
        inner join ranked_ratings using (panel, coverage, item_key)
        group by ranked_scores.setting_key, ranked_ratings.judgement_key
    ),

    rank_settings as (
        select distinct on (setting_key)
            setting_key,
            setting
        from rank_scores
    ),

    rank_judgements as (
        select distinct
            judgement_key,
            judgement
        from rank_ratings
    )

    select
        rank_settings.setting,
        rank_judgements.judgement,
        rank_products.covariance
        / nullif(sqrt(rank_products.score_variance * rank_products.rating_variance), 0) as rho,
        rank_products.n_items
    from rank_products
    inner join rank_settings using (setting_key)
    inner join rank_judgements using (judgement_key);
