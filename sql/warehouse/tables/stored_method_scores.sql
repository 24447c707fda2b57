-- The one table of scores. Every method writes here, and every evaluation reads only this.
create table if not exists stored_method_scores (
    method_id varchar not null,
    target varchar not null,
    compound varchar not null,
    -- The sentence or the group that the score is limited to, if any.
    sequence varchar,
    group_name varchar,
    -- The size of the sample, if the method took one. 0 for a score from the words alone.
    n_sequences integer,
    -- The ratings for which the score holds, if it depends on them or on how they split the compound.
    rating_set varchar,
    -- The fold in which the compound was held out, if it was.
    fold smallint,
    score double not null,
    low double,
    high double,
    standard_error double,
    n_used bigint
);

comment on table stored_method_scores is 'One row per score that a method gives a compound or a sentence.';
