create or replace view sentence_correlations as
select
    run,
    rating_set,
    first_layer,
    last_layer,
    pooling,
    estimate,
    target,
    rho,
    n_items as n_sentences
from stored_correlations
where level = 'sentence';

comment on view sentence_correlations is 'One row per span, pooling, estimate and target of rated sentences.';
