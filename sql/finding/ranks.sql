-- The candidates, the most strongly associated first. A closed one has '' as its first word.
create table ranked as
select
    row_number() over (order by strength desc, firsts.word asc, lasts.word asc, key asc)::integer - 1 as rank,
    strengths.*,
    firsts.word as first_word,
    lasts.word as last_word
from strengths
inner join words as firsts on first_of(key) = firsts.word_id
inner join words as lasts on last_of(key) = lasts.word_id
order by rank;

-- A candidate has one slot for its own windows, and the next for those in which it is written apart.
create table slots as
select
    key,
    2 * rank as slot
from ranked
union all
select
    apart_key,
    2 * rank + 1
from ranked
where apart_key > 0;

-- Pairs with a function word were not counted, so they are looked for in every block.
create table always_wanted as
from slots
where first_of(key) > 0 and (first_of(key) in (from function_words) or last_of(key) in (from function_words));

-- One row per block and key whose windows are wanted.
create table wanted as
select
    block,
    key,
    slot
from block_keys
inner join slots using (key)
order by block;

drop table block_keys;
drop table candidates;
drop table strengths;
drop table tokens;
drop table words;

select count(*) from ranked;
