create table if not exists stored_pieces (
    run varchar not null,
    compound varchar not null,
    sequence varchar not null,
    modifier_pieces integer not null,
    head_pieces integer not null,
    windowed boolean not null
);

comment on table stored_pieces is 'One row per sequence: how it was tokenized. It outlasts the vectors.';
