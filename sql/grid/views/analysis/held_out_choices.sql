create or replace view held_out_choices as
select * from stored_held_out_choices;

comment on view held_out_choices is 'One row per held-out half: the other half''s best setting, on both.';
