create or replace view held_out_choices as
select * exclude (level) from stored_held_out_choices
where level = 'compound';

comment on view held_out_choices is 'One row per held-out half: the other half''s best setting, on both.';
