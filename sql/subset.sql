-- The best settings for a subset of the compounds. Copy it and change `chosen` for any other subset.
-- Parameters: column (of the ratings file; default subset) and value (default reddy90).
with chosen as (
    select compound from stored_ratings
    where
        rating_set = selected_rating_set()
        and other_columns[coalesce(getvariable('column'), 'subset')]
        = coalesce(getvariable('value'), 'reddy90')
)

select
    target,
    setting_text(correlated) as setting,
    rho,
    n_compounds
from subset_correlations('chosen') as correlated
anti join stored_barred_settings
    using (
        run, rating_set, target,
        first_layer, last_layer, pooling, min_length, n_sequences, estimate, aggregation
    )
where rho is not null
qualify row_number() over (partition by target order by rho desc, tie_order(correlated) asc) <= 5
order by target asc, rho desc, tie_order(correlated) asc;
