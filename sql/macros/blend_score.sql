-- A weighted sum of signals as a score from 0 to 5.
create or replace macro blend_score(weighted_sum) as 5 / (1 + exp(-weighted_sum));
