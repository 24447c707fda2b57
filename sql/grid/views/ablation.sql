create or replace view ablation as
with compared as (
    select
        other.*,
        other.rho - best.rho as change,
        list_filter(
            [
                case
                    when other.first_layer != best.first_layer or other.last_layer != best.last_layer
                        then { parameter: 'layers', value: other.first_layer || '-' || other.last_layer }
                end,
                case
                    when other.pooling != best.pooling then { parameter: 'pooling', value: other.pooling }
                end,
                case
                    when other.min_length != best.min_length
                        then { parameter: 'min_length', value: other.min_length::varchar }
                end,
                case
                    when other.n_sequences != best.n_sequences
                        then { parameter: 'n_sequences', value: other.n_sequences::varchar }
                end,
                case
                    when other.estimate != best.estimate then { parameter: 'estimate', value: other.estimate }
                end,
                case
                    when other.aggregation != best.aggregation
                        then { parameter: 'aggregation', value: other.aggregation }
                end
            ],
            lambda difference: difference is not null
        ) as differences
    from correlations as other
    inner join best_settings as best using (run, rating_set, target)
)

select
    compared.* exclude (differences),
    coalesce(compared.differences[1].parameter, 'best') as parameter,
    compared.differences[1].value as value,
    sample_sizes.n_filled,
    sample_sizes.underfilled
from compared
inner join sample_sizes using (run, min_length, n_sequences)
where len(compared.differences) <= 1;

comment on view ablation is 'One row per setting that is the best for a target or differs in one parameter.';
