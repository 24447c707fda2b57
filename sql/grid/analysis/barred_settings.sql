-- Stores the settings that rest on too little data to count as the best. A setting is barred if it scores
-- under 90% as many compounds as the setting that scores most. It is also barred if its minimum sentence
-- length leaves no compound with a full sample, while another minimum length fills some.
insert into stored_barred_settings by name
with lengths as (
    select
        min_length,
        max(n_filled) = 0 and max(max(n_filled)) over () > 0 as is_too_sparse
    from sample_sizes
    where run = $run
    group by min_length
)

select correlations.* exclude (rho, n_compounds)
from correlations
inner join lengths using (min_length)
where correlations.run = $run and correlations.rating_set = $rating_set
qualify
    lengths.is_too_sparse
    or correlations.n_compounds < 0.9 * max(correlations.n_compounds) over (partition by correlations.target);
