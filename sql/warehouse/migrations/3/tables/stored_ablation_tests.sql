-- These are computed again, for the reason that stored_leaderboard_tests.sql gives.
select * from old_stored_ablation_tests
where false;
