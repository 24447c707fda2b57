-- For each target of the rated sentences: the best reading, and the paper's at the nearest layer to 1.
with readings as (
    select
        correlated.*,
        format(
            '{}-{} {} {}',
            correlated.first_layer, correlated.last_layer, correlated.pooling, correlated.estimate
        ) as reading,
        correlated.first_layer = least(greatest(1, stored_runs.first_layer), stored_runs.last_layer)
        and correlated.last_layer = correlated.first_layer
        and correlated.pooling = 'avg'
        and correlated.estimate = case correlated.target
            when 'compound' then 'comb-cont' when 'head' then 'head-cont' else 'modif-cont'
        end as is_fixed
    from sentence_correlations as correlated
    inner join stored_runs using (run)
    where run = $run and correlated.rating_set = $rating_set and correlated.rho is not null
)

select
    target,
    reading,
    rho,
    max(reading) filter (where is_fixed) over (partition by target) as fixed_reading,
    max(rho) filter (where is_fixed) over (partition by target) as fixed_rho,
    n_sentences
from readings
qualify
    row_number() over (
        partition by target order by rho desc, last_layer - first_layer asc, first_layer asc, reading asc
    ) = 1
order by target;
