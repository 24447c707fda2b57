-- Every method against the ratings, the best first. `grid` is the paper's search, by its held-out figure.
-- difference and p compare a method with the best, on what both score. p has Holm's correction for all pairs.
-- `measure` is what the order and the tests go by: auc if the ratings have two values, and otherwise rho.
-- A method that has seen the ratings comes last, and is not tested. The view has further columns.
-- has_seen_ratings is NULL where that is unknown, as for a chat model. Such a method is ranked.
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
    n_chosen_on,
    n_sentences,
    rho_within,
    auc,
    auc_within,
    auc_low,
    auc_high,
    measure
from leaderboard
where run is not distinct from selected_run() and rating_set = selected_rating_set()
order by level asc, target asc, coalesce(has_seen_ratings, false) asc, coalesce(auc, rho) desc, method asc;
