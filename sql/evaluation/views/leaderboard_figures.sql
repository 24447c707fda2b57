create or replace view leaderboard_figures as
with judged as (
    select
        run,
        rating_set,
        method,
        target,
        level,
        measure,
        n_rated,
        fold,
        compound,
        item,
        score,
        rating,
        is_literal
    from rated_scores
    where is_judged
)

select
    * exclude (n_rated, n_items),
    n_items / n_rated as coverage,
    case when level = 'sentence' then n_items end as n_sentences
from mean_rho('judged');

comment on view leaderboard_figures is 'One row per row of the leaderboard: what needs no resampling.';
