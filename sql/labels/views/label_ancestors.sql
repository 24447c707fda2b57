create or replace view label_ancestors as
with recursive climbed (lexicon, synset, ancestor) as (
    select distinct
        lexicon,
        synset,
        stored_hypernyms.hypernym
    from stored_label_senses
    inner join stored_hypernyms using (lexicon, synset)
    -- Without ALL, a pair that was reached before is dropped, so the recursion ends even on a cycle.
    union
    select
        climbed.lexicon,
        climbed.synset,
        link.hypernym
    from climbed
    inner join stored_hypernyms as link on climbed.lexicon = link.lexicon and climbed.ancestor = link.synset
)

select * from climbed
where ancestor != synset;

comment on view label_ancestors is 'One row per synset of a labelled compound or head, and ancestor of it.';
