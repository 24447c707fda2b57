drop table stored_method_signals;

drop table stored_method_weights;

drop macro if exists blend_score;
