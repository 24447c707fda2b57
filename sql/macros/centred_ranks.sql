-- For each value of a list, the values below it less those above: its average rank, doubled and centred.
-- Both sorts keep equal values in their order, so the places of a tie cancel out. DuckDB's own sort may not.
create or replace macro centred_ranks(numbers) as
list_transform(
    list_zip(
        list_grade_up(list_grade_up(list_transform(numbers, lambda x, place: [x::double, place]))),
        list_grade_up(list_grade_up(list_transform(numbers, lambda x, place: [0 - x::double, place])))
    ),
    lambda places: places[1] - places[2]
);
