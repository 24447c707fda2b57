-- The paper's Table 2: the five best and the five worst settings for each target.
select
    ranked_settings.target,
    case when ranked_settings.place <= 5 then 'best' else 'worst' end as side,
    ranked_settings.rho,
    ranked_settings.first_layer,
    ranked_settings.last_layer,
    ranked_settings.pooling,
    min_length,
    n_sequences,
    ranked_settings.estimate,
    ranked_settings.aggregation,
    ranked_settings.n_compounds,
    sample_sizes.underfilled
from ranked_settings
inner join sample_sizes using (run, min_length, n_sequences)
where run = selected_run() and ranked_settings.rating_set = selected_rating_set()
qualify ranked_settings.place <= 5 or ranked_settings.place > count(*) over (partition by ranked_settings.target) - 5
order by ranked_settings.target, ranked_settings.place;
