create or replace view word_vectors as
select
    vector_set,
    word,
    vector
from stored_word_vectors;

comment on view word_vectors is 'One row per word of a set of static vectors.';
