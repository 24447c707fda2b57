create or replace view correlations as
select * exclude (resample) from stored_correlations
where resample = 0 and pooling != 'concat';

comment on view correlations is 'One row per setting of the grid, rating set and target: Spearman''s rho.';
