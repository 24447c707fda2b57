-- Whether a run or a rating set is one of `ncdb benchmark`'s. Those are kept apart from the user's own.
create or replace macro is_of_benchmark(name) as coalesce(starts_with(name, 'benchmark/'), false);
