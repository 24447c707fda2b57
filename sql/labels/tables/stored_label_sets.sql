create table if not exists stored_label_sets (
    label_set varchar not null,
    min_frequency bigint not null,
    stored_at timestamp not null
);

comment on table stored_label_sets is 'One row per named set of labelled compounds.';
