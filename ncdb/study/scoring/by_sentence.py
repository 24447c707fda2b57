"""One row of scores for each occurrence of a compound, or for each row of a table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from ncdb.errors import NcdbError
from ncdb.inputs import records
from ncdb.inputs.compounds import compound_key, make_compound
from ncdb.inputs.corpus.files import Corpus, loose_key
from ncdb.inputs.corpus.scanning import Scanner
from ncdb.inputs.matching.forms import Matching, find_named, make_sequence
from ncdb.inputs.records import MIN_LENGTHS, Compound
from ncdb.inputs.tables.reader import Row, header_key
from ncdb.inputs.text import readable
from ncdb.methods.blend import TARGETS
from ncdb.methods.calibration import Calibration
from ncdb.methods.registry import Method, measure_once
from ncdb.methods.signals import WORDS, looks_like_name
from ncdb.stats.ranks import Floats
from ncdb.study.scoring.by_compound import score_columns

_NO_CONTEXT = "the sentence has too little context"


@dataclass(frozen=True, slots=True)
class Use:
    """A row of the result: a sequence to score, or the reason why there is none."""

    cells: Mapping[str, object]
    compound: Compound | None = None
    sequence: records.Sequence | None = None
    reason: str | None = None


def find_uses(corpus: Corpus, compounds: Sequence[Compound], matching: Matching) -> Iterator[Use]:
    """Without a list of compounds, each row of a table names its own."""
    scanner = Scanner(corpus, tuple(compounds), matching) if compounds else None
    listed = {loose_key(compound_key(compound.name)): compound for compound in compounds}
    listed |= {compound_key(compound.name): compound for compound in compounds}

    def search(file: Path) -> Iterator[tuple[Compound, records.Sequence]]:
        for sentence, matches in scanner.scan(file, Counter()) if scanner else ():
            for index, match in sorted(matches, key=lambda found: min(found[1])):
                source = (readable(file), sentence.line, sentence.columns)
                yield (
                    compounds[index],
                    make_sequence(compounds[index].name, sentence.text, match, matching, *source),
                )

    for file in corpus.files:
        if not corpus.is_table(file) or corpus.split_cells:
            for compound, found in search(file):
                cells = _beside(
                    found.columns, {"file": found.file, "line": found.line, "sentence": found.text}
                )
                yield Use(cells, compound, found)
            continue
        table = corpus.table(file)
        blank = dict.fromkeys(table.headers, "")
        first: dict[int, tuple[Compound, records.Sequence]] = {}
        for pair in () if "compound" in table.columns else search(file):
            first.setdefault(pair[1].line, pair)
        for row in table.rows:
            cells = _beside(
                blank | dict(row.cells), {"file": readable(file)} if len(corpus.files) > 1 else {}
            )
            if not row.text("text"):
                yield Use(cells, reason="the row has no sentence")
            elif "compound" in table.columns:
                yield _named_use(row, cells, listed, matching)
            elif row.line in first:
                yield Use(cells, *first[row.line])
            else:
                yield Use(cells, reason="no listed compound is in the sentence")


def compound_of(row: Row, matching: Matching) -> Compound:
    """The compound that a row of a corpus names, split as any modifier and head columns say."""
    cells = {header_key(header): cell for header, cell in row.cells.items()}
    # Columns of those names may hold ratings instead.
    words = (cells[role] if any(map(str.isalpha, cells.get(role, ""))) else "" for role in WORDS)
    return make_compound(
        row.text("compound"), *words, head_first=matching.is_head_first(row.text("compound"))
    )


def sentence_scores(method: Method, uses: Sequence[Use]) -> Floats:
    """[use, target]; NaN where there is nothing to score."""
    occurrences = {
        row: (use.compound, use.sequence.passage)
        for row, use in enumerate(uses)
        if use.compound and use.sequence and use.sequence.n_tokens >= MIN_LENGTHS[0]
    }
    scores = np.full((len(uses), len(TARGETS)), np.nan)
    if occurrences:
        is_name = np.array([looks_like_name(passage) for _, passage in occurrences.values()])
        scores[list(occurrences)] = method.of_sentences(
            measure_once(method, list(occurrences.values())), is_name
        )
    scores[np.isnan(scores).any(axis=1)] = np.nan
    return scores


def sentence_table(method: Method, uses: Sequence[Use], calibration: Calibration) -> pa.Table:
    scores = calibration(sentence_scores(method, uses))
    headers = dict.fromkeys(header for use in uses for header in use.cells)
    given = {header: _column([use.cells.get(header) for use in uses]) for header in headers}
    reasons = [
        use.reason or (_NO_CONTEXT if np.isnan(score) else None)
        for use, score in zip(uses, scores[:, 0], strict=True)
    ]
    names = [use.sequence and looks_like_name(use.sequence.passage) for use in uses]
    added = {
        "compound": pa.array([use.compound and use.compound.name for use in uses], pa.string()),
        **score_columns(scores),
        "looks_like_name": pa.array(names, pa.bool_()),
        "method": pa.array([method.name] * len(uses), pa.string()),
        "reason": pa.array(reasons, pa.string()),
    }
    if "compound" in map(str.lower, headers) and not any(
        use.compound and _lacks_compound(use) for use in uses
    ):
        del added["compound"]
    return pa.table(_beside(given, added))


def _named_use(
    row: Row, cells: Mapping[str, object], listed: Mapping[str, Compound], matching: Matching
) -> Use:
    if not (key := compound_key(row.text("compound"))):
        return Use(cells, reason="the row names no compound")
    try:
        compound = listed.get(key, listed.get(loose_key(key))) if listed else compound_of(row, matching)
    except NcdbError as error:
        return Use(cells, reason=str(error))
    if not compound:
        return Use(cells, reason="the compound is not listed")
    if found := find_named(row.text("text"), compound, matching):
        return Use(cells, compound, found)
    return Use(cells, compound, reason="the compound is not in the sentence")


def _lacks_compound(use: Use) -> bool:
    return "compound" not in map(str.lower, use.cells)


def _column(cells: list[object]) -> pa.Array:
    if all(isinstance(cell, int) for cell in cells):
        return pa.array(cells, pa.int64())
    return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())


def _beside(given: Mapping[str, object], added: Mapping[str, object]) -> dict[str, object]:
    """The user's columns keep their names; one of ncdb's that would clash gets a prefix."""
    columns = dict(given)
    for name, value in added.items():
        while name in map(str.lower, columns):
            name = f"ncdb_{name}"
        columns[name] = value
    return columns
