create table if not exists stored_labels (
    label_set varchar not null,
    compound varchar not null,
    modifier varchar not null,
    head varchar not null,
    -- A label, not-a-compound, or the reason why the rule gives none.
    finding varchar not null,
    -- rule, import or verdict.
    origin varchar not null,
    -- The lexicon, or the file and its line.
    source varchar not null,
    line bigint,
    -- Numbers a compound's verdicts from 1. A changed verdict is added, and the earlier one is kept.
    revision integer not null,
    stored_at timestamp not null
);

comment on table stored_labels is 'One row per thing that the rule, a file or a person says of a compound.';
