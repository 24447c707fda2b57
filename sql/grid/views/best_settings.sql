create or replace view best_settings as
select * exclude (place) from ranked_settings
where place = 1;

comment on view best_settings is 'One row per run, rating set and target: the setting with the highest rho.';
