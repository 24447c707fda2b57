create table if not exists stored_rating_sets (
    rating_set varchar not null,
    files varchar[] not null,
    -- A hash of the compounds and ratings as read.
    digest varchar not null,
    -- The label set that it is a copy of, if any. Every write brings such a copy up to date.
    of_labels varchar
);

comment on table stored_rating_sets is 'One row per named set of ratings.';
