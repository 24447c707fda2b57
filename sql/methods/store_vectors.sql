-- Stores new_vectors (compound, sequence, space, role, vector), in place of any older ones.
insert into stored_method_vectors by name
select
    $run as run,
    *
from new_vectors;

delete from stored_method_vectors
where rowid in (
    select stored.rowid from stored_method_vectors as stored
    where stored.run = $run
    qualify stored.rowid < max(stored.rowid) over (
        partition by stored.compound, stored.sequence, stored.space, stored.role
    )
);
