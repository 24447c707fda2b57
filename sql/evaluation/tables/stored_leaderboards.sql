create table if not exists stored_leaderboards (
    run varchar,
    rating_set varchar not null
);

comment on table stored_leaderboards is 'One row per leaderboard whose tests are up to date.';
