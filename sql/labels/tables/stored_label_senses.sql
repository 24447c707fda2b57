create table if not exists stored_label_senses (
    label_set varchar not null,
    lexicon varchar not null,
    compound varchar not null,
    -- compound or head.
    role varchar not null,
    synset varchar not null
);

comment on table stored_label_senses is 'One row per synset that the rule found for a compound or its head.';
