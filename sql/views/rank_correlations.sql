-- scored has (setting, item, score) and rated has (judgement, item, rating). Settings, judgements and items
-- may be of any type, structs too; integers are fastest.
create or replace macro rank_correlations(scored, rated) as table
with rank_ratings as (
    select
        judgement,
        item,
        rating,
        -- Judgements of the same items form a panel, for which the scores are ranked only once.
        sum(hash(item)) over (partition by judgement) as panel
    from query_table(rated)
    where rating is not null
),

rank_panels as (select distinct panel, item from rank_ratings),

-- A rank here is the items below less the items above: the average rank, doubled and centred. Sums of
-- these integers are exact, so equal rankings tie exactly.
ranked_scores as materialized (
    select
        given.setting,
        given.item,
        rank_panels.panel,
        rank() over by_score + count(*) over by_score - count(*) over whole - 1 as score_rank,
        sum(hash(given.item)) over whole as coverage
    from query_table(scored) as given
    inner join rank_panels on given.item = rank_panels.item
    where given.score is not null
    window
        whole as (partition by given.setting, rank_panels.panel),
        by_score as (partition by given.setting, rank_panels.panel order by given.score)
),

-- Ratings are ranked among the items that a setting scores; most settings score the same ones.
rank_coverages as (select distinct panel, coverage, item from ranked_scores),

ranked_ratings as (
    select
        rank_ratings.judgement,
        rank_coverages.*,
        rank() over by_rating + count(*) over by_rating - count(*) over whole - 1 as rating_rank
    from rank_coverages
    inner join rank_ratings using (panel, item)
    window
        whole as (partition by rank_ratings.judgement, rank_coverages.coverage),
        by_rating as (partition by rank_ratings.judgement, rank_coverages.coverage order by rank_ratings.rating)
)

select
    setting,
    judgement,
    sum(score_rank * rating_rank)
    / nullif(sqrt(sum(score_rank * score_rank) * sum(rating_rank * rating_rank)), 0) as rho,
    count(*) as n_items
from ranked_scores
inner join ranked_ratings using (panel, coverage, item)
group by setting, judgement;

comment on macro table rank_correlations is 'One row per setting and judgement: Spearman''s rho and n_items.';
