create table if not exists stored_methods (
    -- From the macro method_id. Two runs may each have a method of one name.
    method_id varchar not null,
    method varchar not null,
    -- model, file, sql, grid, static or classifier.
    kind varchar not null,
    description varchar not null,
    scale varchar not null,
    -- The file that it came from.
    source varchar,
    -- Whether it may have read the very ratings that it is judged on. NULL if unknown, as for a chat model.
    reads_ratings boolean,
    -- Hashes of the compounds whose ratings it was trained on. "model:" marks a model's labels.
    fitted_on varchar[] not null,
    -- Whether it is chosen on the ratings, so that only its held-out folds may be judged.
    is_cross_validated boolean not null,
    -- False for a stand-in, such as the paper's setting at another layer. It is on no leaderboard.
    is_listed boolean not null,
    -- Stands for all that went into the scores. If it differs or is unknown, they are computed again.
    fingerprint varchar,
    -- Changes whenever stored scores do, and so outdates the tests that used them.
    revision varchar not null
);

comment on table stored_methods is 'One row per method whose scores are stored.';
