-- A lexicon is kept only while the rule's labels in some set come from it.
create or replace temp table used_lexicons as
select distinct source as lexicon from stored_labels
where origin = 'rule';

delete from stored_synsets
where lexicon not in (select used_lexicons.lexicon from used_lexicons);

delete from stored_senses
where lexicon not in (select used_lexicons.lexicon from used_lexicons);

delete from stored_hypernyms
where lexicon not in (select used_lexicons.lexicon from used_lexicons);
