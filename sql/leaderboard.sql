-- Every method against the ratings, the best first. `grid` is the paper's search, by its held-out figure.
-- difference and p compare a method with the best, on what both score. The view has further columns.
select
    run,
    rating_set,
    target,
    method,
    rho,
    low,
    high,
    n_compounds,
    coverage,
    difference,
    p,
    has_seen_ratings,
    n_sentences,
    rho_within,
    auc,
    auc_within
from leaderboard
where run is not distinct from selected_run() and rating_set = selected_rating_set()
order by level asc, target asc, rho desc, method asc;
