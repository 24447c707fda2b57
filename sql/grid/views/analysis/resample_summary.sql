create or replace view resample_summary as
with ranged as (
    select
        *,
        max(rho) over setting - min(rho) over setting as rho_range
    from resample_correlations
    window setting as (
        partition by
            run, rating_set, target, first_layer, last_layer, pooling, min_length, estimate, aggregation
    )
),

means as (
    select
        run,
        rating_set,
        target,
        resample,
        parameter,
        value,
        avg(rho) as draw_rho,
        avg(rho_range) as rho_range
    from by_parameter('ranged')
    group by run, rating_set, target, resample, parameter, value
),

-- The paper shows three of the draws, picked by their mean over all settings.
draws as (
    select
        run,
        rating_set,
        target,
        resample,
        draw_rho as overall,
        abs(draw_rho - avg(draw_rho) over (partition by run, rating_set, target)) as distance
    from means
    where parameter = 'all'
)

select
    run,
    rating_set,
    target,
    means.parameter,
    means.value,
    arg_min(means.draw_rho, draws.overall) as lowest_draw,
    arg_min(means.draw_rho, draws.distance) as typical_draw,
    arg_max(means.draw_rho, draws.overall) as highest_draw,
    avg(means.draw_rho) as mean_rho,
    stddev_samp(means.draw_rho) as std,
    avg(means.rho_range) as mean_range
from means
inner join draws using (run, rating_set, target, resample)
group by run, rating_set, target, means.parameter, means.value;

comment on view resample_summary is 'One row per target and parameter value, over 10 draws (Tables 9-11).';
