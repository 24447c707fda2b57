-- The tables that the workers fill. Each of the other files adds tables that follow from these.

-- One row per distinct token of a block. Its place is its id within the block, in the order of first use.
create table block_tokens (block integer, place integer, token varchar, n integer);

-- One row per distinct token, with what `describe_tokens` says about it.
create table token_features (
    token_id bigint,
    spelled varchar,
    lemma varchar,
    undeclined varchar,
    stem varchar,
    family varchar,
    hash uinteger,
    is_lower boolean,
    is_hyphen boolean,
    is_underscore boolean,
    preposition tinyint,
    caseless_preposition tinyint
);

create table singulars (word varchar, singular varchar);

create table plain_spellings (word varchar, n bigint, plain varchar);

create table common_tokens (base integer, is_content boolean);

create view function_words as
select base from common_tokens
group by base
having not bool_or(is_content);

-- One row per distinct word of a block, and per pair that includes no function word.
create table block_keys (block integer, key bigint, n integer);

-- One row per distinct pair of a block that has a hyphen, and so may be a closed compound: Apfel-Saft.
create table hyphenated (first_word integer, last_word integer, n integer);

-- One row per frequent word that can be split. The modifier is its start without any linking letters.
create table splits (word_id integer, n bigint, start varchar, modifier varchar, head varchar);

-- One row per candidate. A closed one may have the key that it would have if it were written apart.
create table strengths (key bigint, apart_key bigint, n bigint, strength double);

create macro pair_key(first_word, last_word) as first_word::bigint << 34 | last_word;

create macro first_of(key) as key >> 34;

create macro last_of(key) as key & ((1 << 29) - 1);
