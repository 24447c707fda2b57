-- A corpus's lemmas are made singular too, since a lemmatiser leaves a plural that it does not know.
create table token_bases as
select
    token_id,
    n,
    spelled,
    undeclined,
    coalesce(singular, lemma) as base
from tokens
inner join token_features using (token_id)
left join singulars on token_features.lemma = singulars.word;
