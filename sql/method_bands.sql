-- Each method's rho within the bands of `ncdb properties`, and without rare or split compounds.
select
    target,
    subset,
    method,
    rho,
    n_compounds
from method_bands
where run = selected_run() and rating_set = selected_rating_set()
order by level asc, target asc, subset asc, rho desc, method asc;
