select * from old_stored_runs;
