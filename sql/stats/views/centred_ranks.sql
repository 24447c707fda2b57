-- For each value of a list, the values below it less those above: its average rank, doubled and centred.
create or replace macro centred_ranks(numbers) as
list_transform(
    -- Both sorts keep equal values in their order, so the places of a tie cancel out.
    list_zip(stable_places(numbers), stable_places(list_transform(numbers, lambda x: 0 - x::double))),
    lambda places: places[1] - places[2]
);
