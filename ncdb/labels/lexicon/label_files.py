"""Reads people's compound lists, labels and verdicts."""

import logging
from pathlib import Path
from typing import NamedTuple

from ncdb.errors import NcdbError
from ncdb.inputs.compounds import compound_name, fold, make_compound, show_splits
from ncdb.inputs.labels import LABEL_HEADERS, VERDICT_CHOICES, VERDICTS, parse_label
from ncdb.inputs.options import Inputs, Matching, TableOptions
from ncdb.inputs.rating_tables import ROLES
from ncdb.inputs.ratings import read_ratings
from ncdb.inputs.records import Compound
from ncdb.inputs.sources import Readable, position
from ncdb.inputs.splitting import NoSplitError
from ncdb.inputs.tables.reader import Roles, read_table
from ncdb.inputs.text import counted, shorten
from ncdb.labels.lexicon.germanet import read_compound_list

log = logging.getLogger(__name__)

_SHEET_ROLES: Roles = {"compound": [], "verdict": [], "label_set": [], "head": []}


class Label(NamedTuple):
    compound: Compound
    label: str
    line: int


class Verdict(NamedTuple):
    compound: str
    label: str
    line: int
    head: str


def read_compound_file(path: Readable, options: Inputs) -> tuple[Compound, ...]:
    if isinstance(path, Path) and path.name.lower().startswith("split_compounds_from_germanet"):
        return read_compound_list(path, options.encoding)
    of_list = Inputs(columns=options.columns, encoding=options.encoding, language=options.language)
    return read_ratings([path], of_list, is_list=True).compounds


def read_labels(path: Readable, options: TableOptions, matching: Matching = Matching()) -> list[Label]:
    roles = {role: ROLES[role] for role in ("compound", "modifier", "head")} | {"label": LABEL_HEADERS}
    labels: dict[str, Label] = {}
    n_unlabelled, unsplit = 0, []
    table = read_table(path, roles, required=["label"], columns=options.columns, encoding=options.encoding)
    for row in table.rows:
        if (label := parse_label(row, "label")) is None:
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
            place = position(path, first.line)
            raise row.error(f"{shorten(compound.name)} has another label or parse on {place}. Keep one.")
    show_splits(unsplit, matching.language)
    if not labels:
        raise NcdbError(f"{path} has no labelled compound.")
    if n_unlabelled:
        log.info("%s: left out %s without a label.", path, counted(n_unlabelled, "row"))
    return list(labels.values())


def refuse_sheet(path: Readable, encoding: str) -> None:
    """Raise if the file is a sheet of candidates. Read as a list of compounds, it would lose its verdicts."""
    # A pipe can be read only once.
    if isinstance(path, Path) and not path.is_file():
        return
    try:
        headers = read_table(path, _SHEET_ROLES, encoding=encoding).headers
    except NcdbError:
        return  # The list's own reader will report it.
    if set(_SHEET_ROLES) <= set(headers):
        raise NcdbError(f"{path} is a sheet of candidates. Import it with --verdicts.")


def read_verdicts(path: Readable, encoding: str) -> tuple[list[Verdict], str | None]:
    """Return a sheet's verdicts, and the label set that it was exported from if it names one."""
    verdicts, label_sets = [], set()
    for row in read_table(path, _SHEET_ROLES, required=["compound", "verdict"], encoding=encoding).rows:
        if (label := parse_label(row, "verdict")) in VERDICTS:
            verdicts.append(Verdict(compound_name(row.text("compound")), label, row.line, row.text("head")))
            label_sets |= {row.text("label_set")} - {""}
            if len(label_sets) > 1:
                raise row.error(
                    f"column label_set has both {' and '.join(map(shorten, sorted(label_sets)))}. "
                    "Keep each label set in a file of its own."
                )
    if not verdicts:
        raise NcdbError(f'{path} has no verdict. Write {VERDICT_CHOICES} under "verdict", and save it.')
    return verdicts, next(iter(label_sets), None)
