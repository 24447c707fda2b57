-- An aggregate: Spearman's rho over the rows that have both values; NULL if either is constant.
create or replace macro spearman(x, y) as
static_cosine(
    centred_ranks(list(x) filter (where not isnan(x::double) and not isnan(y::double))),
    centred_ranks(list(y) filter (where not isnan(x::double) and not isnan(y::double)))
);
