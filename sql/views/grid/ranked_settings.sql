create or replace view ranked_settings as
select
    *,
    row_number() over (
        partition by run, rating_set, target
        -- Ties go to the cheaper setting: fewer and shorter sequences, fewer and lower layers. Then avg
        -- before sum, token before type, and the estimates' alphabetical order.
        order by
            rho desc, n_sequences asc, min_length asc, last_layer - first_layer asc, first_layer asc,
            pooling asc, aggregation asc, estimate asc
    ) as place
from correlations
where rho is not null;

comment on view ranked_settings is 'One row per correlation, with its place from the best (1) down.';
