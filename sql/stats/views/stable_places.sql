-- Each value's place in its sorted list, equal values in their order. DuckDB's own sort may swap those.
create or replace macro stable_places(numbers) as
list_grade_up(list_grade_up(list_zip(numbers::double[], range(len(numbers)))));
