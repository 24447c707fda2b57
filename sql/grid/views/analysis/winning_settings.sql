create or replace view winning_settings as
with winners as (
    select
        * exclude (n_compounds),
        n_compounds as n_items,
        'compound' as level
    from best_settings
    union all by name
    select * exclude (subset, resample) from stored_correlations
    where level = 'sentence' and rho is not null
    qualify row_number() over (
        partition by run, rating_set, target order by rho desc, tie_order(stored_correlations) asc
    ) = 1
),

held_out as (
    select
        run,
        rating_set,
        target,
        level,
        avg(held_out_rho) as held_out_rho,
        count(held_out_rho) as n_folds
    from stored_held_out_choices
    group by run, rating_set, target, level
)

select * from winners
left join held_out using (run, rating_set, target, level);

comment on view winning_settings is 'One row per target: the best setting, for rated compounds or sentences.';
