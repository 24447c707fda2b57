-- The paper's section 5.2: from the best setting, vary one parameter at a time.
-- Parameter: target (compound, head or modifier; default compound).
select
    parameter,
    coalesce(
        value,
        concat_ws(' ', first_layer || '-' || last_layer, pooling, min_length, n_sequences, estimate, aggregation)
    ) as value,
    rho,
    change,
    n_compounds,
    case when underfilled then 'only ' || n_filled || ' compounds fill this sample' end as note
from ablation
where
    run = selected_run()
    and rating_set = selected_rating_set()
    and target = coalesce(getvariable('target'), 'compound')
order by parameter != 'best', parameter asc, rho desc, value asc;
