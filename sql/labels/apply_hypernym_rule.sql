-- Labels new_compounds (compound, modifier, head). A compound is compositional if a synset of its head is an
-- ancestor of one of its own synsets.
delete from stored_label_senses
where label_set = $label_set;

insert into stored_label_senses by name
with sought as (
    select
        compound,
        unnest(['compound', 'head']) as role,
        unnest([compound, head]) as word
    from new_compounds
),

matches as (
    select
        sought.*,
        senses.synset,
        replace(senses.lemma, '_', ' ') = replace(sought.word, '_', ' ') as is_exact
    from sought
    inner join stored_senses as senses on word_key(sought.word) = word_key(senses.lemma)
    where senses.lexicon = $lexicon
)

select distinct
    $label_set as label_set,
    $lexicon as lexicon,
    compound,
    role,
    synset
from matches
-- A lemma in another letter case counts only if none matches exactly. It never counts for the head of a
-- compound that the lexicon has in lower case: the "in" of "within" is not "In", the symbol of indium.
qualify is_exact or not (
    bool_or(is_exact) over (partition by compound, role)
    or bool_or(is_exact and role = 'compound' and word = lower(word)) over (partition by compound)
);

delete from stored_labels
where label_set = $label_set and origin = 'rule';

insert into stored_labels by name
with own as (
    select * from stored_label_senses
    where label_set = $label_set and role = 'compound'
),

heads as (
    select * from stored_label_senses
    where label_set = $label_set and role = 'head'
),

below_head as (
    select own.compound
    from own
    inner join label_ancestors using (lexicon, synset)
    inner join heads on own.compound = heads.compound and label_ancestors.ancestor = heads.synset
),

same_as_head as (select compound from own inner join heads using (compound, synset))

select
    $label_set as label_set,
    listed.compound,
    listed.modifier,
    listed.head,
    case
        when listed.compound not in (select own.compound from own) then 'compound-not-in-lexicon'
        when listed.compound not in (select heads.compound from heads) then 'head-not-in-lexicon'
        when listed.compound in (select below_head.compound from below_head) then 'compositional'
        when listed.compound in (select same_as_head.compound from same_as_head) then 'shares-synset'
        else 'candidate-non-compositional'
    end as finding,
    'rule' as origin,
    $lexicon as source,
    1 as revision,
    current_localtimestamp() as stored_at
from new_compounds as listed;
