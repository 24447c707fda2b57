-- Describes each target's best setting in words, for the summary that a load prints.
select
    target,
    rho,
    n_items || ' ' || level || 's' as basis,
    case
        when level = 'sentence'
            then format('layers {}-{}, {}, {}', first_layer, last_layer, estimate, pooling)
        else format(
            'layers {}-{}, {}, {}, {}, {} sentences of {}+ tokens',
            first_layer, last_layer, estimate, aggregation, pooling, n_sequences, min_length
        ) || case when underfilled then ' (few have as many)' else '' end
    end as setting,
    held_out_rho
from winning_settings
left join sample_sizes using (run, min_length, n_sequences)
where run = $run and rating_set = $rating_set
order by target, level;
