-- The method named by the variable method, or else the selected run's default, or else the paper's setting.
create or replace macro selected_method() as
coalesce(
    getvariable('method'),
    (
        select any_value(method) from stored_methods
        where run = selected_run() and is_default
    ),
    'paper'
);
