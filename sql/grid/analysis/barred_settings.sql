-- The one rule for what may be the best. A setting must score nine in ten of the compounds that any scores.
-- And long sentences alone don't count if they fill no compound's sample, while all sentences do.
insert into stored_barred_settings by name
with lengths as (
    select
        min_length,
        max(n_filled) = 0 and max(max(n_filled)) over () > 0 as is_thin
    from sample_sizes
    where run = $run
    group by min_length
)

select correlations.* exclude (rho, n_compounds)
from correlations
inner join lengths using (min_length)
where correlations.run = $run and correlations.rating_set = $rating_set
qualify
    lengths.is_thin
    or correlations.n_compounds < 0.9 * max(correlations.n_compounds) over (partition by correlations.target);
