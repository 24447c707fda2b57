create table if not exists stored_ratings (
    rating_set varchar not null,
    compound varchar not null,
    sequence varchar,
    target varchar not null,
    rating double not null,
    std double,
    other_columns map (varchar, varchar) not null
);

comment on table stored_ratings is 'One row per mean judgement of a compound, or of it in one sentence.';
