-- The best setting for each target in words, over compounds or over rated sentences.
select
    target,
    rho,
    best_statistics.n_compounds || ' compounds' as basis,
    format(
        'layers {}-{}, {}, {}, {}, {} sequences of {}+ tokens',
        first_layer, last_layer, estimate, aggregation, pooling, n_sequences, min_length
    ) || case when underfilled then ' (few have as many)' else '' end as setting,
    held_out_rho
from best_statistics
inner join sample_sizes using (run, min_length, n_sequences)
where run = $run and rating_set = $rating_set
union all
select
    target,
    rho,
    n_sentences || ' sentences' as basis,
    format('layers {}-{}, {}, {}', first_layer, last_layer, estimate, pooling) as setting,
    null as held_out_rho
from sentence_correlations
where run = $run and rating_set = $rating_set and rho is not null
qualify
    row_number() over (
        partition by target
        order by rho desc, last_layer - first_layer asc, first_layer asc, pooling asc, estimate asc
    ) = 1
order by target;
