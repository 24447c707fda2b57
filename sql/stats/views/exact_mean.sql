-- The mean of correlations. Decimals add up exactly, so it doesn't depend on how threads share the rows.
create or replace macro exact_mean(rho) as avg(rho::decimal(18, 15));
