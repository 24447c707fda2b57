-- One row per candidate, with its count and those of its parts. First come the frequent pairs of words.
create table candidates as
with pairs as (
    select
        key,
        sum(n)::bigint as n
    from block_keys
    where $has_open_compounds and first_of(key) > 0
    group by key
    having sum(n) >= $min_count
)

select
    key,
    0::bigint as apart_key,
    n,
    firsts.n_first,
    lasts.n_base as n_last
from pairs
inner join words as firsts on first_of(key) = firsts.word_id
inner join words as lasts on last_of(key) = lasts.word_id
union all
-- The part of a closed compound is counted both alone and inside it.
select
    splits.word_id,
    coalesce(pair_key(starts.word_id, heads.word_id), 0),
    n,
    n + coalesce(modifiers.n_base, 0),
    n + coalesce(heads.n_base, 0)
from splits
left join words as starts on splits.start = starts.word
left join words as modifiers on splits.modifier = modifiers.word
left join words as heads on splits.head = heads.word;

from candidates;
