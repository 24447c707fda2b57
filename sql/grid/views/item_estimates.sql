-- The rows of `stored_scores` for the level 'compound', and rows of the same shape for the level 'sentence'.
-- A single sentence counts as a sample of one. A compound's `sequence` is '', so that joins can use it.
create or replace macro item_estimates(of_level) as table
    select
        * exclude (n_used),
        '' as sequence
    from stored_scores
    where of_level = 'compound'
    union all by name
    select
        *,
        0::smallint as resample,
        1 as n_sequences,
        (select min(paper_estimates.min_length) from paper_estimates)::smallint as min_length,
        'token' as aggregation
    from with_composites('stored_cosines')
    where of_level = 'sentence';
