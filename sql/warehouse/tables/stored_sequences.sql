create table if not exists stored_sequences (
    run varchar not null,
    compound varchar not null,
    sequence varchar not null,
    -- The place in the compound's fixed order, from 1.
    position integer not null,
    text varchar not null,
    n_tokens integer not null,
    -- Characters from 0, end excluded.
    modifier_start integer not null,
    modifier_end integer not null,
    head_start integer not null,
    head_end integer not null,
    file varchar not null,
    line bigint not null,
    other_columns map (varchar, varchar) not null,
    -- What the model read, which differs from the text for a closed compound, say.
    passage struct(text varchar, modifier integer[], head integer[]) not null,
    -- A hash of the passage, the compound and the encoder: runs that agree on those share their vectors.
    vector_key ubigint not null
);

comment on table stored_sequences is 'One row per sentence that a run sampled for a compound.';
