-- The same rows. The columns that describe the grid may now be NULL.
select * from old_stored_runs;
