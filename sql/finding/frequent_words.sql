-- The words that occur often as a closed compound could. Apfel-Saft counts for Apfelsaft.
create table frequent_words as
with uses as (
    select
        key as word_id,
        n
    from block_keys
    where key = last_of(key)
    union all
    select
        closed.word_id,
        n
    from hyphenated
    inner join words as firsts on hyphenated.first_word = firsts.word_id
    inner join words as lasts on hyphenated.last_word = lasts.word_id
    inner join words as closed on firsts.word || lasts.word = closed.word
),

counts as (
    select
        word_id,
        sum(n)::bigint as n
    from uses
    group by word_id
    having sum(n) >= $min_count
)

select
    word_id,
    word,
    n
from counts
inner join words using (word_id);

from frequent_words;
