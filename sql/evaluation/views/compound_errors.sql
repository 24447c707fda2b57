create or replace view compound_errors as
select
    run,
    rating_set,
    target,
    compound,
    score::float as score,
    n_used::integer as n_used,
    rating,
    score_rank,
    rating_rank,
    rank_error
from rated_scores
where method = 'grid' and level = 'compound' and fold is null;

comment on view compound_errors is 'One row per rated compound and target, under the best setting.';
