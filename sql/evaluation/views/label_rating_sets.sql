-- The rating set of each label set that has checked labels of both classes, as a row of stored_rating_sets.
-- It has the label set's name, unless that is among the rating sets in the relation `taken`.
create or replace macro label_rating_sets(taken) as table
    select
        case
            when label_set in (select rating_set from query_table(taken))
                then 'labels/' || label_set
            else label_set
        end as rating_set,
        []::varchar[] as files,
        md5(list([compound, modifier, head, label] order by compound)::varchar) as digest,
        label_set as of_labels
    from usable_labels
    group by label_set
    having count(distinct label) filter (where is_checked) = 2;
