create table if not exists stored_rating_sets (
    rating_set varchar not null,
    files varchar[] not null,
    -- A hash of the compounds and ratings as read.
    digest varchar not null
);

comment on table stored_rating_sets is 'One row per named set of ratings.';
