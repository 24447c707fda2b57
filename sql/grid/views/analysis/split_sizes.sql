create or replace view split_sizes as
select
    run,
    feature,
    band,
    count(*) as n_compounds,
    avg(value) as mean,
    stddev_samp(value) as std,
    min(value) as lowest,
    max(value) as highest,
    list(compound order by value, compound)[(count(*) + 1) // 2] as example
from splits
group by run, feature, band;

comment on view split_sizes is 'One row per band: its values, and its middle compound (Table 8).';
