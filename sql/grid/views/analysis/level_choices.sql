create or replace view level_choices as
select
    *,
    'compound' as level
from stored_held_out_choices
union all by name
select
    *,
    'sentence' as level
from stored_sentence_choices;

comment on view level_choices is 'One row per held-out half, for ratings of compounds or of sentences.';
