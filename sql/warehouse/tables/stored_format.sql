create table if not exists stored_format (version integer not null);

comment on table stored_format is 'One row: the version of this file''s format.';
