create table if not exists stored_hypernyms (
    lexicon varchar not null,
    synset varchar not null,
    hypernym varchar not null
);

comment on table stored_hypernyms is 'One row per direct hypernym of a synset. The links may form cycles.';
