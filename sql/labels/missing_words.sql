select word from unnest($words::varchar[]) as needed (word)
where
    word_key(word) not in (
        select word_key(stored.word) from word_vectors as stored
        where stored.vector_set = $vector_set
    )
order by word;
