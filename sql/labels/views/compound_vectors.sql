create or replace view compound_vectors as
select * from vectors_for('listed_compounds');

comment on view compound_vectors is 'One row per vector set and listed compound: three vectors, or NULLs.';
