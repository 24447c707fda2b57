"""Reads GermaNet's XML, through the optional package germanetpy, and its list of split compounds."""

import io
import logging
from collections.abc import Iterable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from ncdb.errors import NcdbError
from ncdb.inputs.records import Compound
from ncdb.inputs.text import counted, read_lines
from ncdb.labels.lexicon.wordnet import Lexicon, Synset

log = logging.getLogger(__name__)


def read_germanet(folder: Path) -> Lexicon:
    try:
        from germanetpy.germanet import Germanet
    except ImportError:
        raise NcdbError(
            f"{folder}: reading GermaNet needs germanetpy. In ncdb's folder, run: pip install '.[germanet]'"
        ) from None
    # On bad XML germanetpy prints the file's name and exits with status 0. It always draws progress bars.
    printed = io.StringIO()
    try:
        with redirect_stdout(printed), redirect_stderr(io.StringIO()):
            germanet = Germanet(str(folder), add_ilirecords=False)
    except (SystemExit, LookupError, AssertionError, ValueError) as error:
        reason = printed.getvalue().strip() or repr(error)
        raise NcdbError(f"{folder}: germanetpy cannot read it ({reason}). Unpack GermaNet again.") from None
    nouns = [synset for synset in germanet.synsets.values() if synset.word_category.name == "nomen"]
    compounds = (
        Compound(unit.orthform, unit.compound_info.modifier1, unit.compound_info.head)
        for synset in nouns
        for unit in synset.lexunits
        if unit.compound_info and unit.compound_info.modifier1 and unit.compound_info.head
    )
    return Lexicon(folder.resolve().name, list(map(_synset, nouns)), _first_parses(folder, compounds))


def read_compound_list(path: Path, encoding: str) -> tuple[Compound, ...]:
    """Read lines of compound, modifier and head. Of two modifiers, as in "laufen|Lauf", keep the first."""
    compounds, skipped = [], []
    for number, line in read_lines(path, encoding):
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if len(cells) == 3 and all(cells) and cells[0].lower() != "compound":
            compounds.append(Compound(cells[0], cells[1].partition("|")[0], cells[2]))
        elif compounds and any(cells):
            skipped.append(number)
    if not compounds:
        raise NcdbError(f"{path} has no line of compound, modifier and head with tabs between them.")
    if skipped:
        log.warning(
            f"{path}: skipped {counted(len(skipped), 'line')} without three words, from line {skipped[0]} on."
        )
    return _first_parses(path, compounds)


def _synset(synset: Any) -> Synset:
    lemmas = [form for unit in synset.lexunits for form in (unit.orthform, *unit.get_all_orthforms()) if form]
    # germanetpy reads only the Wiktionary paraphrases, not GermaNet's own.
    glosses = [gloss.wiktionary_sense for unit in synset.lexunits for gloss in unit.wiktionary_paraphrases]
    hypernyms = tuple(sorted(above.id for above in synset.direct_hypernyms))
    return Synset(synset.id, next(iter(lemmas), synset.id), "; ".join(glosses), tuple(lemmas), hypernyms)


def _first_parses(path: Path, compounds: Iterable[Compound]) -> tuple[Compound, ...]:
    parses = dict.fromkeys(compounds)
    first: dict[str, Compound] = {}
    for compound in parses:
        first.setdefault(compound.name, compound)
    if n_others := len(parses) - len(first):
        log.info("%s: each compound keeps its first parse, which leaves out %d others.", path, n_others)
    return tuple(first.values())
