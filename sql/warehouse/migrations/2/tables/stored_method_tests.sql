-- Format 1 stored no tests. These are the columns that the next migration joins on.
select
    null::varchar as run,
    null::varchar as rating_set,
    null::varchar as method
where false;
