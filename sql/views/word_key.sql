create or replace macro word_key(word) as translate(lower(word), '_-', '  ');

comment on macro word_key is 'The word in lower case, with spaces for underscores and hyphens.';
