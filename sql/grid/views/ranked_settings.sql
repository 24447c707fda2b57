create or replace view ranked_settings as
select
    *,
    row_number() over (
        partition by run, rating_set, target order by rho desc, tie_order(correlations) asc
    ) as place
from correlations
anti join stored_barred_settings
    using (
        run, rating_set, target,
        first_layer, last_layer, pooling, min_length, n_sequences, estimate, aggregation
    )
where rho is not null;

comment on view ranked_settings is 'One row per setting that may be the best, with its place from 1 down.';
