-- Format 2 had one table for all compounds, one for subsets of them, and one for sentences.
select
    * exclude (n_compounds),
    'compound' as level,
    'all' as subset,
    n_compounds as n_items
from old_stored_correlations
union all by name
select
    * exclude (n_compounds),
    'compound' as level,
    0 as resample,
    n_compounds as n_items
from old_stored_subset_correlations
union all by name
select
    * exclude (n_sentences),
    'sentence' as level,
    'all' as subset,
    0 as resample,
    3 as min_length,
    1 as n_sequences,
    'token' as aggregation,
    n_sentences as n_items
from old_stored_sentence_correlations;
