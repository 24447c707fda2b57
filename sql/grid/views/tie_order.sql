-- Ties go to the cheaper setting: fewer and shorter sequences, fewer and lower layers. Then avg before sum,
-- token before type, and the estimates' alphabetical order.
create or replace macro tie_order(setting) as
row(
    setting.n_sequences,
    setting.min_length,
    setting.last_layer - setting.first_layer,
    setting.first_layer,
    setting.pooling,
    setting.aggregation,
    setting.estimate
);
