-- A regular plural gets its stem as its singular, if the corpus has that. The result has a row for each
-- lemma that the other words are forms of.
create table spellings as
select distinct
    spelled as word,
    stem,
    family
from token_features;

insert into singulars
select
    word,
    stem
from spellings
where stem <> '' and ($any_stem or stem in (select known.word from spellings as known));

select
    family,
    string_agg(word, ' ') as forms
from spellings anti join singulars using (word)
where family <> ''
group by family
having bool_or(word <> family);
