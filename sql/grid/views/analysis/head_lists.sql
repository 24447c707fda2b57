create or replace view head_lists as
select
    run,
    md5(string_agg(distinct head, chr(10) order by head)) as head_list
from stored_compounds
group by run;

comment on view head_lists is 'One row per run: a hash of its heads, under which their properties are kept.';
