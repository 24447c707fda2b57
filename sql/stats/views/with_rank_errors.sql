-- Each row of `judged`, with its average ranks from 1 for the least literal, among the rows of one `trial`.
create or replace macro with_rank_errors(judged) as table
    select
        * exclude (trial),
        (rank() over by_score + count(*) over by_score) / 2 as score_rank,
        (rank() over by_rating + count(*) over by_rating) / 2 as rating_rank,
        score_rank - rating_rank as rank_error
    from query_table(judged)
    window
        by_score as (partition by trial order by score),
        by_rating as (partition by trial order by rating);
