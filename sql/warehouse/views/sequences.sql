create or replace view sequences as
select * exclude (other_columns, passage, vector_key) from stored_sequences;

comment on view sequences is 'One row per sentence for one compound, with the corpus row''s other columns.';
