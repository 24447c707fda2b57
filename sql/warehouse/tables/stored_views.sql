-- After the hash come the names of any views and macros that give way to a user's own.
create table if not exists stored_views (digest varchar not null);

comment on table stored_views is 'One row: a hash of the definitions of this file''s views and macros.';
