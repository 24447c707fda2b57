-- Reads new_synsets (synset, name, gloss, lemmas, hypernyms).
insert into stored_synsets
select
    $lexicon as lexicon,
    synset,
    name,
    gloss
from new_synsets;

insert into stored_senses
select
    $lexicon as lexicon,
    nfc_normalize(unnest(list_distinct(lemmas))) as lemma,
    synset
from new_synsets;

insert into stored_hypernyms
select
    $lexicon as lexicon,
    synset,
    unnest(hypernyms) as hypernym
from new_synsets;
