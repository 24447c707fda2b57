create or replace view method_vectors as
select * from stored_method_vectors;

comment on view method_vectors is 'One row per word (sequence is NULL) or context in a method''s space.';
