-- An aggregate: the chance that a positive row has a higher score than another row, where a tie counts half.
-- This is Mann and Whitney's U per pair. It is NULL unless there are rows of both kinds.
create or replace macro roc_auc(score, is_positive) as
case
    when bool_or(is_positive) and not bool_and(is_positive)
        then
            0.5 + list_sum(list_where(centred_ranks(list(score)), list(coalesce(is_positive, false))))
            / (2 * count_if(is_positive) * count_if(not is_positive))
end;
