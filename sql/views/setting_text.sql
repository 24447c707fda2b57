create or replace macro setting_text(setting) as concat_ws(
    ' ',
    setting.first_layer || '-' || setting.last_layer,
    setting.pooling,
    setting.min_length,
    setting.n_sequences,
    setting.estimate,
    setting.aggregation
);

comment on macro setting_text is 'A row''s setting as `ncdb compare` reads it: 1-1 avg 3 100 comb-cont token.';
