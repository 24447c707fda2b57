-- Of the words that differ only in substitutes, such as œil and oeil, the commonest stands for all.
create table token_words as
with respellings as (
    select
        word,
        first_value(word) over (partition by plain order by n desc, word desc) as commonest
    from plain_spellings
)

select
    token_id,
    n,
    spelled,
    coalesce(commonest, base) as usual,
    -- A leading modifier keeps its plural, so that "sports car" is not counted as "sport car".
    coalesce(undeclined, case when $head_first then usual else spelled end) as as_first
from token_bases
left join respellings on token_bases.base = respellings.word;

-- One row per folded spelling. What is no word, such as a number or a single letter, is '' with the id 0.
create table words as
with counts as (
    select
        unnest([spelled, usual, as_first]) as word,
        unnest([0, n, 0]) as n_base,
        unnest([0, 0, n]) as n_first
    from token_words
)

select
    (case when word = '' then 0 else row_number() over () end)::integer as word_id,
    word,
    sum(n_base)::bigint as n_base,
    sum(n_first)::bigint as n_first
from counts
group by word;

create table token_ids as
select
    token_id,
    spelling.word_id as spelled,
    bases.word_id as base,
    firsts.word_id as as_first
from token_words
inner join words as spelling on token_words.spelled = spelling.word
inner join words as bases on token_words.usual = bases.word
inner join words as firsts on token_words.as_first = firsts.word;

-- The rows are stored in order, so that one block's can be read without a look at the others.
create table block_words as
with features as (
    select
        token,
        token_ids.*,
        hash,
        is_hyphen,
        is_underscore,
        -- Elsewhere, a preposition with a capital is part of a name or starts a sentence.
        case when $is_capitalised then caseless_preposition else preposition end as preposition
    from tokens
    inner join token_ids using (token_id)
    inner join token_features using (token_id)
)

select
    block,
    place,
    features.* exclude (token, token_id)
from block_tokens
inner join features using (token)
order by block;

drop table block_tokens;
drop table token_features;
drop table spellings;
drop table token_bases;
drop table token_words;

select coalesce(sum(n_base), 0) from words
where word_id > 0;
