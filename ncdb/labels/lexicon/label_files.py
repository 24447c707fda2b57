"""Reads people's compound lists, labels and verdicts."""

import logging
from pathlib import Path
from typing import NamedTuple

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import compound_name, fold, make_compound, show_splits
from ncdb.inputs.options import Inputs, Matching, TableOptions
from ncdb.inputs.rating_tables import ROLES
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Compound
from ncdb.inputs.splitting import NoSplitError
from ncdb.inputs.tables.reader import Row, header_key, read_table
from ncdb.inputs.text import shorten
from ncdb.labels.lexicon.germanet import read_compound_list

log = logging.getLogger(__name__)

COMPOSITIONAL = "compositional"
NON_COMPOSITIONAL = "non-compositional"
CANDIDATE = "candidate-non-compositional"

_SPELLINGS = {
    COMPOSITIONAL: "compositional comp c literal transparent kompositionell kompositional",
    NON_COMPOSITIONAL: "noncompositional notcompositional noncomp nc nonliteral idiomatic opaque "
    "nichtkompositionell nichtkompositional",
    CANDIDATE: "candidatenoncompositional candidate",
}
_LABELS = {word: label for label, words in _SPELLINGS.items() for word in words.split()}
_UNDECIDED = {"", "?", "-", "na", "null", "unsure"}
_YES = {"yes", "y", "true", "1", "ja", "wahr"}
_NO = {"no", "n", "false", "0", "nein", "falsch"}
_LABEL_HEADERS = ["class", "compositionality", COMPOSITIONAL, NON_COMPOSITIONAL]


class Label(NamedTuple):
    compound: Compound
    label: str
    line: int


class Verdict(NamedTuple):
    compound: str
    label: str
    line: int


def read_compound_file(path: Path, options: Inputs) -> tuple[Compound, ...]:
    if path.name.lower().startswith("split_compounds_from_germanet"):
        return read_compound_list(path, options.encoding)
    of_list = Inputs(columns=options.columns, encoding=options.encoding, language=options.language)
    return read_ratings([path], of_list).compounds


def read_labels(path: Path, options: TableOptions, matching: Matching = Matching()) -> list[Label]:
    roles = {role: ROLES[role] for role in ("compound", "modifier", "head")} | {"label": _LABEL_HEADERS}
    labels: dict[str, Label] = {}
    n_unlabelled, unsplit = 0, []
    table = read_table(path, roles, required=["label"], columns=options.columns, encoding=options.encoding)
    for row in table.rows:
        if (label := _parse_label(row, "label")) is None:
            n_unlabelled += 1
            continue
        text, modifier, head = row.text("compound"), row.text("modifier"), row.text("head")
        if not modifier and not head:
            unsplit.append(text)
        try:
            compound = make_compound(
                text, modifier, head, head_first=matching.is_head_first(text), language=matching.language
            )
        except NoSplitError:
            continue
        except NcdbError as error:
            raise row.error(str(error)) from None
        first = labels.setdefault(fold(compound.name), Label(compound, label, row.line))
        if (fold(first.compound.head), first.label) != (fold(compound.head), label):
            raise row.error(
                f"{shorten(compound.name)} has another label or parse on line {first.line}. Keep one."
            )
    show_splits(unsplit, matching.language)
    if not labels:
        raise NcdbError(f"{path} has no labelled compound.")
    if n_unlabelled:
        log.info("%s: left out %d rows without a label.", path, n_unlabelled)
    return list(labels.values())


def read_verdicts(path: Path, encoding: str) -> tuple[list[Verdict], str | None]:
    """Return a sheet's verdicts, and the label set that it was exported from if it names one."""
    roles: dict[str, list[str]] = {"compound": [], "verdict": [], "label_set": []}
    verdicts, label_sets = [], set()
    for row in read_table(path, roles, required=["compound", "verdict"], encoding=encoding).rows:
        if (label := _parse_label(row, "verdict")) in (COMPOSITIONAL, NON_COMPOSITIONAL):
            verdicts.append(Verdict(compound_name(row.text("compound")), label, row.line))
            label_sets |= {row.text("label_set")} - {""}
            if len(label_sets) > 1:
                raise row.error(
                    f"column label_set has both {' and '.join(map(shorten, sorted(label_sets)))}. "
                    "Keep each set in a file of its own."
                )
    if not verdicts:
        raise NcdbError(f'{path} has no verdict. Write c or nc in its column "verdict", and save it.')
    return verdicts, next(iter(label_sets), None)


def _parse_label(row: Row, role: str) -> str | None:
    word = header_key(row.text(role))
    if word in _UNDECIDED:
        return None
    if word in _LABELS:
        return _LABELS[word]
    # Yes and no mean something only under a header that names a class.
    header_label = _LABELS.get(header_key(row.columns[role]))
    if header_label and (answer := row.text(role).lower()) in _YES | _NO:
        return COMPOSITIONAL if (answer in _YES) == (header_label == COMPOSITIONAL) else NON_COMPOSITIONAL
    raise row.error(
        f"{shorten(row.text(role))} in column {shorten(row.columns[role])} is not a label. "
        f"Write {COMPOSITIONAL} (c) or {NON_COMPOSITIONAL} (nc), or leave the cell empty."
    )
