create table if not exists stored_synsets (
    lexicon varchar not null,
    synset varchar not null,
    name varchar not null,
    gloss varchar not null
);

comment on table stored_synsets is 'One row per noun synset of a lexicon, named by one of its lemmas.';
