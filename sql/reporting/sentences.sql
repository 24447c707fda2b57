-- One row per target of the rated sentences: the best layers, pooling and estimate, and the paper's.
select
    target,
    format('{}-{} {} {}', best.first_layer, best.last_layer, best.pooling, best.estimate) as reading,
    best.rho,
    best.held_out_rho,
    format('{}-{} {} {}', paper.first_layer, paper.last_layer, paper.pooling, paper.estimate)
        as fixed_reading,
    paper.rho as fixed_rho,
    best.n_items as n_sentences
from sentence_correlations as paper
semi join paper_settings using (run, target, first_layer, last_layer, pooling, estimate)
inner join winning_settings as best using (run, rating_set, target)
where run = $run and rating_set = $rating_set and best.level = 'sentence'
order by target;
