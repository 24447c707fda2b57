-- Adds the nine composite estimates to each row of ten cosines.
create or replace macro with_composites(cosines) as table
    select
        *,
        "modif-comp" + "head-comp" as "add-comp",
        "modif-comp" * "head-comp" as "mult-comp",
        "add-comp" + "mult-comp" as "comb-comp",
        "modif-cont" + "head-cont" as "add-cont",
        "modif-cont" * "head-cont" as "mult-cont",
        "add-cont" + "mult-cont" as "comb-cont",
        "modif-cls" + "head-cls" as "add-cls",
        "modif-cls" * "head-cls" as "mult-cls",
        "add-cls" + "mult-cls" as "comb-cls"
    from query_table(cosines);
