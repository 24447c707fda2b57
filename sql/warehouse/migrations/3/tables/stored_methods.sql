with readers as (
    select
        run,
        any_value(reader) as fingerprint
    from stored_signals
    where starts_with(reader, 'multilingual@')
    group by run
    having count(distinct reader) = 1
)

select
    method_id(methods.run, methods.method) as method_id,
    methods.* exclude (run, is_default, fitted_on),
    case methods.kind
        when 'file' then 'A file of scores.'
        when 'sql' then 'An SQL query.'
        else 'Scored by an earlier release of ncdb.'
    end as description,
    -- Format 1 did not record what `fitted` was trained on.
    if(
        methods.kind = 'model' and methods.method = 'fitted',
        (select list(paper_compounds.compound_hash) from paper_compounds),
        methods.fitted_on
    ) as fitted_on,
    false as is_cross_validated,
    true as is_listed,
    readers.fingerprint,
    'migrated' as revision
from old_stored_methods as methods
left join readers on methods.run = readers.run and methods.method = 'multilingual'
union all by name
select * exclude (run) from derived_methods;
