-- Miletić and Schulte im Walde (2023), Table 2. Lines 1 to 5 are the best settings, and 6 to 10 the worst.
create or replace view paper_extremes as
select
    published.target,
    published.line,
    published.rho::double as paper_rho,
    published.setting as paper_setting
from (
    values
    ('compound', 1, 0.706, '1-1 sum 3 1000 comb-cont token'),
    ('compound', 2, 0.706, '1-1 avg 3 1000 comb-cont token'),
    ('compound', 3, 0.706, '1-1 sum 20 1000 mult-cont token'),
    ('compound', 4, 0.706, '1-1 avg 20 1000 mult-cont token'),
    ('compound', 5, 0.706, '1-1 sum 3 1000 mult-cont token'),
    ('compound', 6, -0.642, '2-3 avg 3 1000 cont-cls type'),
    ('compound', 7, -0.644, '3-3 avg 3 1000 cont-cls type'),
    ('compound', 8, -0.645, '1-5 avg 3 1000 cont-cls type'),
    ('compound', 9, -0.646, '2-4 avg 3 1000 cont-cls type'),
    ('compound', 10, -0.649, '1-4 avg 3 1000 cont-cls type'),
    ('head', 1, 0.645, '1-1 sum 3 1000 head-cont token'),
    ('head', 2, 0.645, '1-1 avg 3 1000 head-cont token'),
    ('head', 3, 0.638, '1-1 sum 3 1000 comb-cont token'),
    ('head', 4, 0.638, '1-1 avg 3 1000 comb-cont token'),
    ('head', 5, 0.638, '1-1 sum 3 1000 add-cont token'),
    ('head', 6, -0.598, '0-7 avg 3 1000 cont-cls type'),
    ('head', 7, -0.599, '1-4 avg 3 1000 cont-cls type'),
    ('head', 8, -0.600, '0-6 avg 3 1000 cont-cls type'),
    ('head', 9, -0.604, '1-5 avg 3 1000 cont-cls type'),
    ('head', 10, -0.606, '1-6 avg 3 1000 cont-cls type'),
    ('modifier', 1, 0.553, '1-1 avg 20 1000 modif-cont token'),
    ('modifier', 2, 0.553, '1-1 sum 20 1000 modif-cont token'),
    ('modifier', 3, 0.548, '1-1 sum 3 1000 modif-cont token'),
    ('modifier', 4, 0.548, '1-1 avg 3 1000 modif-cont token'),
    ('modifier', 5, 0.546, '1-1 avg 20 1000 modif-cont type'),
    ('modifier', 6, -0.464, '2-4 avg 3 1000 cont-cls type'),
    ('modifier', 7, -0.465, '1-5 avg 3 1000 cont-cls type'),
    ('modifier', 8, -0.471, '1-3 avg 3 1000 cont-cls type'),
    ('modifier', 9, -0.474, '1-4 avg 3 1000 cont-cls type'),
    ('modifier', 10, -0.476, '1-2 avg 3 1000 cont-cls type')
) as published (target, line, rho, setting);

comment on view paper_extremes is 'One row per line of the paper''s Table 2, as measured on ENCOW.';
