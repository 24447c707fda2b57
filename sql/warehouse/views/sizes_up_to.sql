-- The sample sizes at which a run is scored: the paper's three, as far as the run's own size, and that size.
create or replace macro sizes_up_to(max_sequences) as
list_sort(list_distinct([least(size, max_sequences) for size in [10, 100, 1000, max_sequences]]));
