-- The set named by --rating-set, or else that of the selected run.
create or replace macro selected_rating_set() as
coalesce(
    getvariable('rating_set'),
    (
        select any_value(rating_set) from stored_evaluations
        where run = selected_run() and is_default
    )
);
