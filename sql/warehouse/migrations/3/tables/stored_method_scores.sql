-- Format 2's views computed the scores of the grid and of word vectors. Format 3 stores them with the rest.
select
    method_id(run, method) as method_id,
    * exclude (run, method)
from old_stored_method_scores
union all by name
select * from grid_method_scores(null)
union all by name
select * from static_method_scores;
