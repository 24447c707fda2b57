"""Lists the uses of compounds for --per-sentence: each occurrence in a corpus, or each row of a table."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ncdb.errors import NcdbError
from ncdb.inputs import records
from ncdb.inputs.compounds import compound_key, make_compound
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.scanning import Scanner
from ncdb.inputs.matching.forms import find_named, make_sequence
from ncdb.inputs.names import Names
from ncdb.inputs.normalising import in_plain_letters, normalise
from ncdb.inputs.options import Matching
from ncdb.inputs.records import MIN_LENGTHS, Compound, Passage
from ncdb.inputs.sources import Readable
from ncdb.inputs.tables.reader import Row, header_key
from ncdb.inputs.text import readable


@dataclass(frozen=True, slots=True)
class Use:
    """One row of the output, with the sentence to score or the reason why there is none."""

    cells: Mapping[str, object]
    compound: Compound | None = None
    sequence: records.Sequence | None = None
    reason: str | None = None

    @property
    def occurrence(self) -> tuple[Compound, Passage] | None:
        """Return the compound and the passage to score, or None if the sentence is missing or too short."""
        if self.compound and self.sequence and self.sequence.n_tokens >= MIN_LENGTHS[0]:
            return self.compound, self.sequence.passage
        return None


def find_uses(corpus: Corpus, compounds: Sequence[Compound], matching: Matching) -> Iterator[Use]:
    """Yield the uses in corpus order. If `compounds` is empty, each table row must name its compound."""
    scanner = Scanner(corpus, tuple(compounds), matching) if compounds else None
    listed = Names((compound.name, compound) for compound in compounds) if compounds else None

    def search(file: Readable) -> Iterator[tuple[Compound, records.Sequence]]:
        for sentence, matches in scanner.scan(file, Counter()) if scanner else ():
            for index, match in sorted(matches, key=lambda found: min(found[1])):
                compound, source = compounds[index], (readable(file), sentence.line, sentence.columns)
                yield compound, make_sequence(compound.name, sentence.text, match, matching, *source)

    for file in corpus.files:
        if not corpus.is_table(file) or corpus.split_cells:
            for compound, found in search(file):
                added = {"file": found.file, "line": found.line, "sentence": found.text}
                yield Use(beside(found.columns, added), compound, found)
            continue
        table = corpus.table(file)
        blank = dict.fromkeys(table.headers, "")
        # The search and the rows are both in file order, so they can be merged with one match of lookahead.
        found_ahead = iter(()) if "compound" in table.columns else search(file)
        ahead = next(found_ahead, None)
        for row in table.rows:
            cells = beside(blank | dict(row.cells), {"file": readable(file)} if len(corpus.files) > 1 else {})
            in_row = []
            while ahead and ahead[1].line <= row.line:
                if ahead[1].line == row.line:
                    in_row.append(Use(cells, *ahead))
                ahead = next(found_ahead, None)
            if not row.text("text"):
                yield Use(cells, reason="the row has no sentence")
            elif "compound" in table.columns:
                yield _named_use(row, cells, listed, matching)
            elif in_row:
                yield next((use for use in in_row if use.occurrence), in_row[0])
            else:
                yield Use(cells, reason="no listed compound is in the sentence")


def compound_of(row: Row, matching: Matching) -> Compound:
    """Return the compound that a row names, using the row's modifier and head columns if it has them."""
    cells = {header_key(header): cell for header, cell in row.cells.items()}
    name, words = row.text("compound"), [cells.get("modifier", ""), cells.get("head", "")]
    # Columns with these headers may hold ratings instead of words.
    words = [word if any(map(str.isalpha, word)) else "" for word in words]
    return make_compound(name, *words, head_first=matching.is_head_first(name), language=matching.language)


def _named_use(
    row: Row, cells: Mapping[str, object], listed: Names[Compound] | None, matching: Matching
) -> Use:
    """Return the use for a row that names its compound."""
    if not compound_key(name := row.text("compound")):
        return Use(cells, reason="the row names no compound")
    try:
        compound = listed.get(name) if listed else compound_of(row, matching)
    except NcdbError as error:
        return Use(cells, reason=str(error))
    if not compound:
        return Use(cells, reason="the compound is not listed")
    text, source = normalise(row.text("text")), {"file": readable(row.path), "line": row.line}
    if found := find_named(text, in_plain_letters(compound), matching, columns=row.others, **source):
        return Use(cells, compound, replace(found, compound=compound.name))
    return Use(cells, compound, reason="the compound is not in the sentence")


def beside(given: Mapping[str, object], added: Mapping[str, object]) -> dict[str, object]:
    """Add ncdb's columns to the user's, with the prefix ncdb_ on any name that is already taken."""
    columns = dict(given)
    for name, value in added.items():
        while name in map(str.lower, columns):
            name = f"ncdb_{name}"
        columns[name] = value
    return columns
