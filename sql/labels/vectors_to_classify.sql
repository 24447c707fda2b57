-- Looks up the vectors of new_compounds (compound, modifier, head, place), and lists the words without one.
select
    *,
    nullif(concat_ws(
        ', ',
        case when compound_spelling is null then compound end,
        case when modifier_spelling is null then modifier end,
        case when head_spelling is null then head end
    ), '') as missing_vectors
from vectors_for('new_compounds')
where vector_set = $vector_set
order by place;
