-- Tagging every token would be slow. The commonest ones are enough to rule out most pairs.
select
    token,
    base
from tokens
inner join token_ids using (token_id)
order by token <> $boundary, n desc, token_id asc
limit 2000;
