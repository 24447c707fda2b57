-- Creates the set if it is new, and makes it the latest.
insert into stored_label_sets
select
    $label_set as label_set,
    0 as min_frequency,
    current_localtimestamp() as stored_at
where $label_set not in (select known.label_set from stored_label_sets as known);

update stored_label_sets set stored_at = current_localtimestamp()
where label_set = $label_set;
