drop table if exists stored_leaderboards;

drop table if exists stored_method_tests;

drop table if exists stored_sentence_choices;

drop table stored_sentence_correlations;

drop table stored_subset_correlations;

drop view if exists group_means;

drop view if exists hosted_scores;

drop view if exists level_choices;

drop view if exists level_winners;

drop view if exists method_errors;

drop view if exists method_group_scores;

drop view if exists paper_sequence_scores;

drop view if exists warehouse.static_method_scores;

drop macro table if exists with_rank_errors;
