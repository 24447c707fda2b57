create table if not exists stored_label_frequencies (
    label_set varchar not null,
    word varchar not null,
    frequency bigint not null
);

comment on table stored_label_frequencies is 'One row per word of a label set that has been counted.';
