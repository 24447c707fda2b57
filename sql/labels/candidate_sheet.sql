-- One row for each of new_candidates (compound, modifier, head, score), with evidence for a verdict.
-- The likeliest idioms come first. The score is left out, so that a checker doesn't just copy it.
with recursive candidates as (
    select
        *,
        $label_set as label_set
    from new_candidates
),

senses as (select * from stored_label_senses inner join candidates using (label_set, compound)),

-- Only one hypernym of each synset is followed, because the number of paths can grow exponentially.
steps as (
    select
        link.lexicon,
        link.synset,
        min(link.hypernym) as hypernym,
        arg_min(above.name, link.hypernym) as name
    from stored_hypernyms as link
    inner join stored_synsets as above on link.lexicon = above.lexicon and link.hypernym = above.synset
    group by link.lexicon, link.synset
),

walks (lexicon, synset, visited, path) as (
    select distinct
        lexicon,
        synset,
        [synset],
        stored_synsets.name
    from senses
    inner join stored_synsets using (lexicon, synset)
    union all
    select
        walks.lexicon,
        walks.synset,
        list_append(walks.visited, steps.hypernym),
        walks.path || ' > ' || steps.name
    from walks
    inner join steps on walks.lexicon = steps.lexicon and walks.visited[-1] = steps.synset
    where not list_contains(walks.visited, steps.hypernym)
),

paths as (
    select
        lexicon,
        synset,
        arg_max(path, len(visited)) as path
    from walks
    group by lexicon, synset
),

lineages as (
    select
        lexicon,
        synset,
        list(ancestor) as ancestors
    from label_ancestors
    group by lexicon, synset
),

described as (
    select
        senses.compound,
        senses.role,
        synset,
        nullif(stored_synsets.gloss, '') as gloss,
        paths.path,
        list_append(coalesce(lineages.ancestors, []), synset) as lineage
    from senses
    inner join stored_synsets using (lexicon, synset)
    inner join paths using (lexicon, synset)
    left join lineages using (lexicon, synset)
),

evidence as (
    select
        compound,
        string_agg(gloss, ' | ' order by synset) filter (where role = 'compound') as compound_glosses,
        string_agg(gloss, ' | ' order by synset) filter (where role = 'head') as head_glosses,
        string_agg(path, ' | ' order by synset) filter (where role = 'compound') as compound_paths,
        string_agg(path, ' | ' order by synset) filter (where role = 'head') as head_paths
    from described
    group by compound
),

-- Dice's coefficient of the two synsets' ancestors, for the closest pair of senses.
overlapping as (
    select
        compound,
        max(
            2 * len(list_intersect(own.lineage, heads.lineage)) / (len(own.lineage) + len(heads.lineage))
        ) as shared_ancestors
    from described as own
    inner join described as heads using (compound)
    where own.role = 'compound' and heads.role = 'head'
    group by compound
),

cosines as (
    select
        compound,
        static_cosine(compound_vector, head_vector) as head_cosine
    from vectors_for('candidates')
    where vector_set = $vector_set
),

ranked as (
    select
        *,
        -- A candidate that lacks one kind of evidence gets the middle rank for it.
        case
            when shared_ancestors is null then 0.5
            else percent_rank() over (partition by shared_ancestors is null order by shared_ancestors)
        end as rank_in_lexicon,
        case
            when head_cosine is null then 0.5
            else percent_rank() over (partition by head_cosine is null order by head_cosine)
        end as rank_in_vectors,
        case
            when score is null then 0.5
            else percent_rank() over (partition by score is null order by score)
        end as rank_by_method
    from candidates
    left join overlapping using (compound)
    left join cosines using (compound)
    left join evidence using (compound)
)

select
    compound,
    modifier,
    head,
    null::varchar as verdict,
    compound_glosses,
    head_glosses,
    compound_paths,
    head_paths,
    round(head_cosine, 3) as head_cosine,
    round(shared_ancestors, 3) as shared_ancestors,
    label_set
from ranked
order by rank_in_lexicon + rank_in_vectors + rank_by_method, compound;
