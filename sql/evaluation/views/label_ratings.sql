-- A candidate is listed without a rating, so that the methods have scored it by the time it gets a verdict.
create or replace view label_ratings as
select
    stored_rating_sets.rating_set,
    usable_labels.compound,
    usable_labels.modifier,
    usable_labels.head,
    'compound' as target,
    case when usable_labels.is_checked then (not usable_labels.is_noncompositional)::double end as rating,
    map([]::varchar[], []::varchar[]) as other_columns
from usable_labels
inner join stored_rating_sets on usable_labels.label_set = stored_rating_sets.of_labels;

comment on view label_ratings is
'One row per compound of a label set, with a rating of 1 if it is compositional.';
