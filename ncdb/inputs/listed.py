"""Works out which compounds `ncdb score` is asked for: typed ones, those of lists, or those of the corpus."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import fold, show_splits
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.uses import compound_of
from ncdb.inputs.names import Names
from ncdb.inputs.options import Inputs
from ncdb.inputs.ratings import parse_compounds, read_ratings
from ncdb.inputs.records import Compound
from ncdb.inputs.sources import Readable, Source, as_readables, is_table, without_empty_cells
from ncdb.inputs.splitting import NoSplitError


class TypedCompound(str):
    """Text that is a compound even if it ends like a file's name."""


def read_compounds(
    given: Sequence[Source],
    inputs: Inputs,
    rated_in: Readable | None = None,
    check_names: Callable[[Iterable[str]], None] | None = None,
) -> list[Compound]:
    """Parse the typed compounds and read the lists. With `rated_in`, --column applies to that file."""
    given = without_empty_cells(given)
    typed = [str(item) for item in given if not _is_list(item)]
    if check_names:
        check_names(typed)
    listed: Sequence[Compound] = ()
    if lists := as_readables([item for item in given if _is_list(item)], "compounds"):
        own = inputs if rated_in is None or lists == [rated_in] else replace(inputs, columns={})
        listed = read_ratings(lists, own, has_corpus=True, is_list=True, check_names=check_names).compounds
    # A closed compound that is typed whole takes its split from a list that has it.
    closed = Names((compound.name, compound) for compound in listed if compound.name.isalpha())
    whole = {text: closed.get(text) for text in typed if text.isalpha()}
    parsed = parse_compounds([text for text in typed if not whole.get(text)], inputs, has_others=bool(listed))
    return distinct([*filter(None, (whole.get(text) or parsed.get(text) for text in typed)), *listed])


def named_by_corpus(corpus: Corpus, inputs: Inputs) -> list[Compound]:
    """Return the compounds that the corpus's rows name."""
    require_compound_column(corpus)
    compounds: dict[str, Compound] = {}
    unsplit: dict[str, NcdbError] = {}
    for row in (row for file in corpus.files for row in corpus.table(file).rows):
        if (name := row.text("compound")) and name not in compounds:
            try:
                compounds[name] = compound_of(row, inputs)
            except NoSplitError as error:
                unsplit.setdefault(name, row.error(str(error)))
            except NcdbError as error:
                raise row.error(str(error)) from None
    if not compounds:
        unnamed = NcdbError("The corpus names no compounds. List some, or check --compound-column.")
        raise next(iter(unsplit.values()), unnamed)
    show_splits((name for name in unsplit if name not in compounds), inputs.language)
    return distinct(compounds.values())


def require_compound_column(corpus: Corpus) -> None:
    for file in corpus.files:
        if corpus.is_table(file) and not corpus.table(file).headers:
            raise NcdbError(f"{file} is empty. Check the path after --corpus.")
        if corpus.split_cells or not corpus.is_table(file) or "compound" not in corpus.table(file).columns:
            raise NcdbError(
                'Say which compounds to score: name them, as in "flea market", or give --compounds FILE. '
                "A table may instead have a column of compounds (--compound-column)."
            )


def distinct(compounds: Iterable[Compound]) -> list[Compound]:
    """Keep the first of the compounds that differ only in letter case."""
    first: dict[str, Compound] = {}
    for compound in compounds:
        first.setdefault(fold(compound.name), compound)
    return list(first.values())


def _is_list(given: Source) -> bool:
    """A string is a file if it ends like one. Whether it exists must not decide: a typo is no compound."""
    if isinstance(given, os.PathLike) or is_table(given):
        return True
    return not isinstance(given, TypedCompound) and bool(
        re.search(r"\.[a-z][a-z0-9]{1,6}$", str(given), re.I)
    )
