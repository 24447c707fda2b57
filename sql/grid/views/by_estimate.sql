-- Turns one column per estimate into one row per estimate. A model without [CLS] gets no rows for it.
create or replace macro by_estimate(estimates) as table
    select * from query_table(estimates)
    unpivot include nulls (score for estimate in (columns('-')))
    where
        estimate not like '%cls' or run in (
            select stored_runs.run from stored_runs
            where stored_runs.has_cls
        );
