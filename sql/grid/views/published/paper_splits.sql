-- Miletić and Schulte im Walde (2023), Table 8.
create or replace view paper_splits as
select
    published.feature,
    published.band,
    published.paper_values
from (
    values
    ('frequency', 'low', '42,000 ± 30,000'),
    ('frequency', 'mid', '452,000 ± 108,000'),
    ('frequency', 'high', '3,614,000 ± 2,438,000'),
    ('productivity', 'low', '7 ± 5'),
    ('productivity', 'mid', '75 ± 19'),
    ('productivity', 'high', '448 ± 208'),
    ('ambiguity', 'low', '2 ± 1'),
    ('ambiguity', 'mid', '5 ± 1'),
    ('ambiguity', 'high', '13 ± 4')
) as published (feature, band, paper_values);

comment on view paper_splits is 'One row per band in the paper: the mean and deviation of its values.';
