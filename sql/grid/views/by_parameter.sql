-- Repeats each given row once for each parameter of its setting.
create or replace macro by_parameter(settings) as table
    with parameters as (
        select
            * replace (min_length::varchar as min_length, n_sequences::varchar as n_sequences),
            'all' as whole_grid,
            first_layer || '-' || last_layer as layers,
            (last_layer - first_layer + 1)::varchar as n_layers,
            -- A composite counts under its third embedding alone: only that gives the maxima of Table 7.
            case when not regexp_matches(estimate, '^(add|mult|comb)-') then split_part(estimate, '-', 1) end
                as first_embedding,
            split_part(estimate, '-', 2) as second_embedding
        from query_table(settings)
    )

    select * from parameters
    unpivot (
        value for parameter in (
            whole_grid as 'all', layers, n_layers, pooling, min_length, n_sequences, estimate, aggregation,
            first_embedding as embedding, second_embedding as embedding
        )
    );
