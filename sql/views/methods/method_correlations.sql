create or replace view method_correlations as
with method_scored as (
    select
        struct_pack(run, method, n_sequences, target) as setting,
        compound as item,
        score
    from method_scores
),

method_rated as (
    select
        struct_pack(rating_set, target) as judgement,
        compound as item,
        rating
    from stored_ratings
    where sequence is null
),

correlated as (
    select
        setting.*,
        judgement.rating_set,
        rho,
        n_items as n_compounds
    from rank_correlations('method_scored', 'method_rated')
    where setting.target = judgement.target
)

select
    run,
    rating_set,
    correlated.method,
    correlated.n_sequences,
    correlated.target,
    correlated.rho,
    correlated.n_compounds
from correlated
inner join stored_evaluations using (run, rating_set);

comment on view method_correlations is
'One row per method, sample size, rating set and target. The method fitted has seen the en280 ratings.';
