create or replace view static_correlations as
with static_scored as (
    select
        { 'vector_set': vector_set, 'estimate': estimate } as setting,
        [compound, modifier, head] as item,
        score
    from static_scores
),

static_rated as (
    select
        { 'rating_set': rating_set, 'target': stored_ratings.target } as judgement,
        [compound, rated_compounds.modifier, rated_compounds.head] as item,
        stored_ratings.rating
    from stored_ratings
    inner join rated_compounds using (rating_set, compound)
    where stored_ratings.sequence is null
)

select
    setting.*,
    judgement.*,
    rho,
    n_items as n_compounds
from rank_correlations('static_scored', 'static_rated');

comment on view static_correlations is
'One row per vector set, cosine, rating set and target: Spearman''s rho.';
