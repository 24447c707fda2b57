create or replace view ratings as
select * exclude (other_columns) from stored_ratings;

comment on view ratings is 'One row per mean judgement of a compound (sequence is NULL) or of one sentence.';
