-- A corpus is in capitals or Title Case if under a tenth of its longer words are in lower case.
select coalesce(sum(n * is_lower::integer) < 0.1 * sum(n), false)
from tokens
inner join token_features using (token_id)
where length(spelled) > 3;
