select distinct
    run,
    method,
    'model' as kind,
    '0 (idiomatic) to 5 (literal)' as scale,
    null::varchar as source,
    false as reads_ratings,
    []::varchar[] as fitted_on,
    method = 'fitted' as is_default
from stored_method_weights;
