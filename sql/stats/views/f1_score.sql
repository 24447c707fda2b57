-- An aggregate: the F1 of one class.
create or replace macro f1_score(is_predicted, is_true) as
2 * count(*) filter (where is_predicted and is_true) / nullif(sum(is_predicted::int + is_true::int), 0);
