-- The method named by the variable method, or else the selected run's default, or else the paper's setting.
create or replace macro selected_method() as
coalesce(
    getvariable('method'),
    (
        select any_value(stored_methods.method) from stored_run_methods
        inner join stored_methods using (method_id)
        where stored_run_methods.run = selected_run() and stored_run_methods.is_default
    ),
    'paper'
);
