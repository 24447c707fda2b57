create or replace view labels as
with counted as (
    select
        found.*,
        found.finding in ('compositional', 'candidate-non-compositional', 'non-compositional') as is_label,
        -- Unlike least(), this is NULL if one of the words was never counted.
        list_sort([c.frequency, m.frequency, h.frequency], 'asc', 'nulls first')[1] as lowest_frequency
    from label_history as found
    left join stored_label_frequencies as c on found.label_set = c.label_set and found.compound = c.word
    left join stored_label_frequencies as m on found.label_set = m.label_set and found.modifier = m.word
    left join stored_label_frequencies as h on found.label_set = h.label_set and found.head = h.word
    where found.is_current
)

select
    label_set,
    counted.compound,
    counted.modifier,
    counted.head,
    case when counted.is_label then counted.finding end as label,
    case
        when not counted.is_label then counted.finding
        when sets.min_frequency = 0 or counted.lowest_frequency > sets.min_frequency then 'labelled'
        when counted.lowest_frequency is null then 'not-counted'
        else 'too-rare'
    end as status,
    counted.origin,
    counted.source,
    counted.line,
    counted.lowest_frequency
from counted
inner join stored_label_sets as sets using (label_set);

comment on view labels is
'One row per compound of a label set: its label, status and where the label came from.';
