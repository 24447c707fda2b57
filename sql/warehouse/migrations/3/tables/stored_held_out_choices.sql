-- Format 2 had one table for each level.
select
    *,
    'compound' as level
from old_stored_held_out_choices
union all by name
select
    *,
    'sentence' as level
from old_stored_sentence_choices;
