create or replace view leaderboard_rmse as
with errors as (
    select
        run,
        rating_set,
        method,
        target,
        level,
        sqrt(avg((score - rating) ** 2)) as rmse,
        -- The outer tenths are left out, since a method on the right scale may overshoot it.
        quantile_disc(score, 0.1) as low_score,
        quantile_disc(score, 0.9) as high_score
    from rated_scores
    where is_judged
    group by all
),

-- Ratings do not state their scale, so it is taken to end at the whole numbers around them.
rating_scales as (
    select
        rating_set,
        target,
        floor(min(rating)) as lowest_rating,
        ceil(max(rating)) as highest_rating,
        highest_rating - lowest_rating as rating_span
    from stored_ratings
    group by all
),

described as (
    select
        errors.*,
        rating_scales.* exclude (rating_set, target),
        -- --calibrate and `ncdb fit` may describe another scale for each target.
        case
            when regexp_matches(methods.scale, ' for the [a-z ]*' || errors.target || '[a-z ]*, else')
                then ''
            else regexp_replace(methods.scale, '.*, (\S+ to \S+ \(' || errors.target || '\))', '\1')
        end as own_scale,
        regexp_extract(own_scale, '(-?[\d.]+)(?: \(\w+\))? to (-?[\d.]+)', ['low', 'high']) as ends,
        try_cast(ends['low'] as double) as lowest_stated,
        try_cast(ends['high'] as double) as highest_stated,
        highest_stated - lowest_stated as stated_span,
        -- A file that states no scale has "that of" its own name.
        starts_with(methods.scale, 'that of ')
        and not coalesce(ends_with(methods.source, methods.scale[9:]), false) as is_calibrated
    from errors
    inner join rating_scales
        on errors.rating_set = rating_scales.rating_set and errors.target = rating_scales.target
    inner join method_sources as methods
        on errors.run is not distinct from methods.run and errors.method = methods.method
)

select
    run,
    rating_set,
    method,
    target,
    level,
    rmse
from described
where
    case
        when regexp_matches(own_scale, '(?i)cosine|only the order') then false
        -- The ratings must lie within a stated scale, and reach its upper half.
        when stated_span is not null
            then
                lowest_rating >= floor(lowest_stated) - stated_span / 10
                and highest_rating <= ceil(highest_stated) + stated_span / 10
                and highest_rating > lowest_stated + stated_span / 2
        -- Otherwise the same goes for the scores on the ratings' scale. Those up to 1 could be cosines.
        else
            low_score >= lowest_rating - rating_span / 4
            and high_score <= highest_rating + rating_span / 4
            and high_score > lowest_rating + rating_span / 2
            and (high_score > 1.001 or is_calibrated)
    end;

comment on view leaderboard_rmse is
'One row per row of the leaderboard whose scores are on the ratings'' scale: the root mean squared error.';
