-- The setting behind each score of `paper` and `grid`. `level` says whether it scores compounds or sentences.
create or replace temp view grid_method_settings as
with levels as (select unnest(['compound', 'sentence']) as level),

of_paper as (
    select
        paper_settings.* replace (sample_grid.n_sequences as n_sequences),
        levels.level
    from paper_settings
    inner join sample_grid using (run, min_length)
    cross join levels
    where levels.level = 'compound' or sample_grid.n_sequences = paper_settings.n_sequences
),

-- Each level takes the winner for its own ratings, or else the other level's.
winners as (
    select
        winning_settings.* replace (
            levels.level as level,
            if(winning_settings.level = 'compound', winning_settings.n_sequences, stored_runs.max_sequences)
                as n_sequences
        )
    from winning_settings
    inner join stored_runs using (run)
    cross join levels
    qualify row_number() over (
        partition by run, winning_settings.rating_set, winning_settings.target, levels.level
        order by winning_settings.level != levels.level
    ) = 1
),

-- A target without ratings has no winner, and takes the paper's setting.
unrated as (
    select * from paper_settings
    inner join stored_evaluations using (run)
    anti join stored_ratings using (rating_set, target)
    cross join levels
),

of_grid as (
    select * from winners
    union all by name
    select * from unrated
    union all by name
    select * from stored_held_out_choices
)

select
    *,
    'paper' as method
from of_paper
union all by name
select
    *,
    'grid' as method
from of_grid;
