-- Format 1 made no held-out choices for rated sentences.
select * from old_stored_held_out_choices
where false;
