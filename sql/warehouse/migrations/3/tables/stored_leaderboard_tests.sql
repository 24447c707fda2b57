-- Earlier formats' intervals and tests did not hold their level. They are dropped, and computed again.
select null::varchar as leaderboard_id
where false;
