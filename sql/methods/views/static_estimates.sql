create or replace view static_estimates as
select
    unnest(['compound', 'head', 'modifier']) as target,
    unnest(['cos(c,m+h)', 'cos(c,h)', 'cos(c,m)']) as estimate;

comment on view static_estimates is 'One row per target: the cosine of static vectors that scores it.';
