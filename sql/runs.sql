-- The finished runs, oldest first. The view `runs` also has each one's signature.
select
    run,
    model,
    first_layer || '-' || last_layer as layers,
    precision,
    n_compounds,
    n_sequences,
    max_sequences,
    has_vectors,
    rating_set,
    strftime(loaded_at, '%Y-%m-%d %H:%M UTC') as loaded,
    group_by,
    (signature ->> '$.corpus.bin')::bigint as bin
from runs
order by loaded_at;
