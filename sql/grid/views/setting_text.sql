-- Writes a row's setting as text, such as 1-1 avg 3 10 comb-cont token.
create or replace macro setting_text(setting) as concat_ws(
    ' ',
    setting.first_layer || '-' || setting.last_layer,
    setting.pooling,
    setting.min_length,
    setting.n_sequences,
    setting.estimate,
    setting.aggregation
);
