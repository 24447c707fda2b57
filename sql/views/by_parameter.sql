create or replace macro by_parameter(settings) as table
with valued as (
    select
        *,
        'all' as "all",
        first_layer || '-' || last_layer as layers,
        last_layer - first_layer + 1 as n_layers,
        -- A composite counts under its third embedding alone: only that gives the maxima of Table 7.
        if(split_part(estimate, '-', 1) in ('add', 'mult', 'comb'), null, split_part(estimate, '-', 1))
            as embedding_1,
        split_part(estimate, '-', 2) as embedding_2
    from query_table(settings)
)

select * replace (if(starts_with(parameter, 'embedding'), 'embedding', parameter) as parameter)
from (
    select
        * replace (
            n_layers::varchar as n_layers,
            min_length::varchar as min_length,
            n_sequences::varchar as n_sequences
        )
    from valued
) unpivot (
    value for parameter in (
        "all", layers, n_layers, pooling, min_length, n_sequences, estimate, aggregation, embedding_1, embedding_2
    )
);

comment on macro table by_parameter is 'Each row with a setting, once for each parameter, with its value.';
