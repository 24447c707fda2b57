-- A method in SQL, to copy and change: ncdb methods --add idea=my_method.sql
-- As it stands, it computes a setting of the grid afresh from the vectors: layers 1-2, avg, comb-cont, token.
-- It calls pool and cosine, so it runs in ncdb and not in the stock shell.
with chosen as (
    select samples.* from samples
    inner join runs using (run)
    where run = selected_run() and samples.min_length = 3 and samples.n_sequences = runs.max_sequences
),

pooled as (
    select
        compound,
        sequence,
        embeddings.role,
        pool(list(embeddings.vector), 'avg') as vector
    from embeddings
    inner join chosen using (run, compound, sequence)
    where embeddings.layer between 1 and 2 and embeddings.role in ('modif', 'head', 'cont')
    group by compound, sequence, embeddings.role
),

by_sentence as (
    select
        compound,
        sequence,
        cosine(heads.vector, contexts.vector) as head_cosine,
        cosine(modifiers.vector, contexts.vector) as modifier_cosine
    from pooled as contexts
    inner join pooled as heads using (compound, sequence)
    inner join pooled as modifiers using (compound, sequence)
    where contexts.role = 'cont' and heads.role = 'head' and modifiers.role = 'modif'
)

-- To score each sentence, select and group by `sequence` too.
select
    compound,
    avg(head_cosine + modifier_cosine + head_cosine * modifier_cosine) as compound_score,
    avg(head_cosine) as head_score,
    avg(modifier_cosine) as modifier_score
from by_sentence
group by compound
order by compound;
