-- Copies the scores and the signals, but leaves out the methods whose ids are $hidden. Of their signals it
-- leaves out only those of probes, since the others are not trained on ratings.
create temp table visible_stored_method_scores as
select * from stored_method_scores
where not list_contains($hidden, method_id);

create temp table visible_stored_signals as
select * from stored_signals
where not (
    regexp_matches(signal, '(probe|own_)[^:]*$')
    -- A reader starts with the name of its method.
    and regexp_extract(reader, '^[^:@]*') in (
        select stored_methods.method from stored_methods
        where list_contains($hidden, stored_methods.method_id)
    )
);
