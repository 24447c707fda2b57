-- A label set is now a rating set too.
select * from old_stored_rating_sets
union all by name
select * from label_rating_sets('old_stored_rating_sets');
