create or replace view extreme_settings as
with extremes as (
    select * from ranked_settings
    qualify place <= 5 or place > count(*) over (partition by run, rating_set, target) - 5
)

select
    extremes.*,
    case when extremes.place <= 5 then 'best' else 'worst' end as side,
    sample_sizes.underfilled
from extremes
inner join sample_sizes using (run, min_length, n_sequences);

comment on view extreme_settings is 'One row per setting among a target''s 5 best or 5 worst (Table 2).';
