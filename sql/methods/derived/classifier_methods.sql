-- The method that each model of `ncdb classify` gives, for each set of word vectors.
create or replace temp view classifier_methods as
select
    method_id(null, method) as method_id,
    method,
    'classifier' as kind,
    'Classifies word vectors. It is judged on compounds that it did not learn from.' as description,
    '0 to 1, the probability of being compositional' as scale,
    false as reads_ratings,
    []::varchar[] as fitted_on,
    true as is_cross_validated,
    true as is_listed,
    sum(hash(classifier_tests.rating_set, compound, fold, score))::varchar as revision,
    md5(revision || sum(hash(stored_rating_sets.digest))) as fingerprint
from classifier_tests
inner join stored_rating_sets on classifier_tests.rating_set = stored_rating_sets.rating_set
group by method;
