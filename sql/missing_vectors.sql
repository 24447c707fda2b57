-- The words that have no vector, those that cost the most compounds first.
select
    vector_set,
    word,
    count(distinct compound) as n_compounds,
    string_agg(distinct role, ', ' order by role) as roles
from missing_vectors
group by vector_set, word
order by vector_set asc, n_compounds desc, word asc;
