select * from old_stored_ratings
union all by name
select * from label_ratings
where rating is not null;
