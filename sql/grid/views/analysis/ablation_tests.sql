create or replace view ablation_tests as
select
    *,
    stored_ablation_tests.p_adjusted < 0.05 as beyond_noise
from ablation
left join stored_ablation_tests using (run, rating_set, target, parameter, value);

comment on view ablation_tests is 'One row per row of ablation, with a paired test of its change in rho.';
