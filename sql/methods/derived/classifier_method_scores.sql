-- The rows that `ncdb classify` adds to the table of scores: one for each fold in which a compound was
-- tested, and their mean, which shows a model's errors.
create or replace temp view classifier_method_scores as
select
    method_id(null, method) as method_id,
    rating_set,
    'compound' as target,
    compound,
    fold,
    avg(score) as score
from classifier_tests
group by method, rating_set, compound, rollup (fold);
