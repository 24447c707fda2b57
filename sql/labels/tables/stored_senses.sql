create table if not exists stored_senses (
    lexicon varchar not null,
    lemma varchar not null,
    synset varchar not null
);

comment on table stored_senses is 'One row per noun of a lexicon and synset that it belongs to.';
