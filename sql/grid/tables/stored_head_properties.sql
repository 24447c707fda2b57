create table if not exists stored_head_properties (
    -- From head_lists. Runs over the same heads share their properties, and a reload keeps them.
    head_list varchar not null,
    feature varchar not null,
    head varchar not null,
    value double not null,
    source varchar not null
);

comment on table stored_head_properties is 'One row per list of heads, feature and head with a known value.';
