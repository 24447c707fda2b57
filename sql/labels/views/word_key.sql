-- Returns the word in lower case, with spaces for underscores and hyphens.
create or replace macro word_key(word) as translate(lower(word), '_-', '  ');
