-- The paper's section 5.2: from the best setting, vary one parameter at a time.
-- low and high bound the change (95%), and beyond_noise allows for the many tests and for choosing the best.
-- Parameter: target (compound, head or modifier; default: the first of these that is rated).
select
    parameter,
    coalesce(value, setting_text(ablation_tests)) as value,
    rho,
    change,
    low,
    high,
    beyond_noise,
    n_compounds,
    case
        when n_filled = 0 then 'no compound fills this sample'
        when underfilled then 'only ' || n_filled || ' compounds fill this sample'
    end as note
from ablation_tests
where run = selected_run() and rating_set = selected_rating_set()
qualify target = coalesce(getvariable('target'), min(target) over ())
order by parameter != 'best', parameter asc, rho desc, value asc;
