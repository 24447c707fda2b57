-- The paper's Tables 3 to 7 and Figures 1 and 5: mean, minimum and maximum rho for each value of a
-- parameter, beside the paper's figures on ENCOW. sql/layers.sql has the layer spans.
-- Parameter: parameter (min_length, n_sequences, pooling, aggregation, embedding, estimate or n_layers).
with thin_samples as (
    select
        'n_sequences' as parameter,
        n_sequences::varchar as value,
        case max(n_filled)
            when 0 then 'no compound fills this sample'
            else 'only ' || max(n_filled) || ' compounds fill this sample'
        end as note
    from sample_sizes
    where run = selected_run()
    group by n_sequences
    having bool_and(underfilled)
)

select
    parameter,
    target,
    value,
    ours.mean_rho,
    ours.min_rho,
    ours.max_rho,
    paper_summary.paper_mean,
    paper_summary.paper_min,
    paper_summary.paper_max,
    thin_samples.note
from parameter_summary as ours
left join paper_summary using (target, parameter, value)
left join thin_samples using (parameter, value)
where
    ours.run = selected_run()
    and ours.rating_set = selected_rating_set()
    and coalesce(parameter = getvariable('parameter'), parameter != 'layers')
order by parameter, target, try_cast(value as integer), value;
