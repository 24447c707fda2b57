create table if not exists stored_rated_compounds (
    rating_set varchar not null,
    compound varchar not null,
    modifier varchar not null,
    head varchar not null
);

comment on table stored_rated_compounds is 'One row per compound that a rating set lists.';
