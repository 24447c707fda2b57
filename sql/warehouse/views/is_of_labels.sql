-- Whether a rating set is the copy of a label set.
create or replace macro is_of_labels(name) as
coalesce(
    name in (
        select copies.rating_set from stored_rating_sets as copies
        where copies.of_labels is not null
    ),
    false
);
