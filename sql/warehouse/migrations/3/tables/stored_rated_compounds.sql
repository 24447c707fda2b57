select * from old_stored_rated_compounds
union all by name
select * from label_ratings;
