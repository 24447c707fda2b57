-- The cosine of two lists; NULL if one is NULL or all zeros.
create or replace macro static_cosine(a, b) as
list_inner_product(a::double[], b::double[]) / nullif(
    sqrt(list_inner_product(a::double[], a::double[]) * list_inner_product(b::double[], b::double[])), 0
);
