-- Stores the labels of $of_labels as the rating set $rating_set.
insert into stored_rating_sets values ($rating_set, [], $digest, $of_labels);

insert into stored_rated_compounds by name
select * exclude (target, rating, other_columns) from label_ratings
where rating_set = $rating_set;

insert into stored_ratings by name
select * exclude (modifier, head) from label_ratings
where rating_set = $rating_set and rating is not null;
