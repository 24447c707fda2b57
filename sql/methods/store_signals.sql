-- Stores the columns $names of new_signals (compound, sequence, ...) as rows, unless the run has them.
-- Those of the same names from another version of the method give way.
delete from stored_signals
where run = $run and reader != $fingerprint and list_contains($names, signal);

insert into stored_signals by name
with known as (
    select * from stored_signals
    where run = $run and reader = $fingerprint
),

given as (
    select * from new_signals
    unpivot include nulls (value for signal in (columns(* exclude (compound, sequence))))
)

select
    $run as run,
    $fingerprint as reader,
    *
from given
anti join known using (compound, sequence, signal);
