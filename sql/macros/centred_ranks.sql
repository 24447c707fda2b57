-- For each value of a list, the values below it less those above: its average rank, doubled and centred.
-- Both sorts keep equal values in their order, so the places of a tie cancel out.
create or replace macro centred_ranks(numbers) as
list_transform(
    list_zip(list_grade_up(list_grade_up(numbers)), list_grade_up(list_grade_up(numbers, 'desc'))),
    lambda places: places[1] - places[2]
);
