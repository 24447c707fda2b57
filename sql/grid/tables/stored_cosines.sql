create table if not exists stored_cosines (
    run varchar not null,
    compound varchar not null,
    sequence varchar not null,
    first_layer smallint not null,
    last_layer smallint not null,
    pooling varchar not null,
    "modif-head" float,
    "modif-comp" float,
    "modif-cont" float,
    "modif-cls" float,
    "head-comp" float,
    "head-cont" float,
    "head-cls" float,
    "comp-cont" float,
    "comp-cls" float,
    "cont-cls" float
);

comment on table stored_cosines is 'One row per sequence, layer span and pooling: its ten cosines.';
