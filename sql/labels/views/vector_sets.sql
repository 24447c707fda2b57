create or replace view vector_sets as
select * from stored_vector_sets;

comment on view vector_sets is 'One row per named set of static word vectors, with its file and size.';
