-- Reads new_vectors (place, space, role, vector) and new_sequences (place, compound, sequence, position).
-- A word is the same in each of its compound's sequences, so it is kept with the first alone.
insert into stored_method_vectors by name
select
    $run as run,
    new_sequences.compound,
    if(new_vectors.role in ('modifier', 'head'), null, new_sequences.sequence) as sequence,
    new_vectors.space,
    new_vectors.role,
    new_vectors.vector
from new_vectors
inner join new_sequences using (place)
where new_vectors.role not in ('modifier', 'head') or new_sequences.position = 1;
