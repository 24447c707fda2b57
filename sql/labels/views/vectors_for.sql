-- One row per vector set and given compound, with its three vectors.
-- listed names a relation with (compound, modifier, head). A word without a vector has NULL.
create or replace macro vectors_for(listed) as table
    with sought_words as (
        select distinct unnest([compound, modifier, head]) as word from query_table(listed)
    ),

    -- Spellings are chosen before any vector is read, so that only the chosen vectors are held in memory.
    chosen_spellings as (
        select
            stored.vector_set,
            sought_words.word,
            stored.position
        from stored_word_vectors as stored
        inner join sought_words on word_key(stored.word) = word_key(sought_words.word)
        qualify row_number() over (
            partition by stored.vector_set, sought_words.word
            order by
                stored.word != replace(sought_words.word, ' ', '_'),
                stored.word != sought_words.word,
                stored.word != lower(replace(sought_words.word, ' ', '_')),
                stored.position
        ) = 1
    ),

    found_words as materialized (
        select
            stored.vector_set,
            chosen_spellings.word,
            stored.word as spelling,
            stored.vector
        from stored_word_vectors as stored
        inner join chosen_spellings using (vector_set, position)
    )

    select
        known.vector_set,
        given.*,
        c.spelling as compound_spelling,
        m.spelling as modifier_spelling,
        h.spelling as head_spelling,
        c.vector as compound_vector,
        m.vector as modifier_vector,
        h.vector as head_vector
    from query_table(listed) as given
    cross join stored_vector_sets as known
    left join found_words as c on known.vector_set = c.vector_set and given.compound = c.word
    left join found_words as m on known.vector_set = m.vector_set and given.modifier = m.word
    left join found_words as h on known.vector_set = h.vector_set and given.head = h.word;
