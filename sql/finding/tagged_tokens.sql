-- For each of the corpus's own tags, the first tokens that have it.
select token
from tokens
where split_part(token, $separator, 3) <> ''
qualify row_number() over (partition by split_part(token, $separator, 3) order by token_id) <= 20;
