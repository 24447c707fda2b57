-- One row per distinct token. The ids are in the order of first use, however the corpus was divided.
create table tokens as
select
    min(block::bigint << 32 | place) as token_id,
    token,
    sum(n)::bigint as n
from block_tokens
group by token;
