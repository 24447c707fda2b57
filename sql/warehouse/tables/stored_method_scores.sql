create table if not exists stored_method_scores (
    run varchar,
    method varchar not null,
    target varchar not null,
    compound varchar not null,
    -- With neither of these two, the score is the compound's.
    sequence varchar,
    group_name varchar,
    -- The size of the sample, where it is known.
    n_sequences integer,
    score double not null,
    low double,
    high double,
    standard_error double,
    n_used bigint
);

comment on table stored_method_scores is 'One row per score of a compound, of it in a group, or a sequence.';
