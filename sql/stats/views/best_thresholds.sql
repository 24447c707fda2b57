-- One row per trial: the threshold with the best non-compositional F1.
-- validated has (trial, probability, is_noncompositional). A trial may be of any type.
create or replace macro best_thresholds(validated) as table
    with thresholds as (
        select
            trial,
            probability as threshold,
            2 * sum(is_noncompositional::int) over from_top
            / (count(*) over from_top + sum(is_noncompositional::int) over (partition by trial)) as f1
        from query_table(validated)
        window from_top as (partition by trial order by probability desc)
    )

    select * from thresholds
    -- A threshold of 0 would turn all-compositional into its opposite.
    where threshold > 0
    qualify row_number() over (partition by trial order by f1 desc, threshold desc) = 1;
