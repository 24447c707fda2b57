select
    methods.leaderboard_id,
    tests.*
from old_stored_method_tests as tests
inner join methods_per_leaderboard as methods
    on
        tests.run is not distinct from methods.run
        and tests.rating_set = methods.rating_set
        and tests.method = methods.method;
