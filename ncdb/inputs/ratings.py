"""Reads lists of compounds, with or without human ratings."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs import records
from ncdb.inputs.compounds import compound_name, fold, make_compound, show_splits, word_spans
from ncdb.inputs.long_ratings import survey_rows, widen
from ncdb.inputs.matching.forms import clean, find_named
from ncdb.inputs.options import Inputs, Matching
from ncdb.inputs.records import TARGETS, Compound, Rating, RatingSet, Target, sequence_id
from ncdb.inputs.sources import MemoryTable, Readable, nominal_path, position
from ncdb.inputs.splitting import NoSplitError
from ncdb.inputs.tables.reader import Row, header_key, read_table
from ncdb.inputs.text import list_some, one_file, plain_name, readable, shorten
from ncdb.languages import get_language

log = logging.getLogger(__name__)

# Besides common headers, these are the headers used by Reddy, Cordeiro, LADEC, NCTTI, Juhasz and SemEval.
ROLES = {
    "compound": [
        *("compounds", "noun compound", "noun compounds"),
        *("compound_surface", "compound_lemma", "stim", "mwe", "#word"),
    ],
    "modifier": ["mod", "modif", "modifierLemma", "c1", "left"],
    "head": ["headLemma", "c2", "right"],
    "compound_rating": [
        *("compound_mean", "compound_avg", "compositionality", "transparency", "rating", "literal"),
        *("Cpd_mean", "ratingcmp", "CompType", "TRAN", "CompAvg"),
    ],
    "modifier_rating": [
        *("modifier_mean", "modifier_avg", "mod_rating"),
        *("Word1_mean", "avgModifier", "ratingC1", "ModAvg"),
    ],
    "head_rating": ["head_mean", "Word2_mean", "avgHead", "ratingC2", "HeadAvg"],
    "compound_std": ["compound_sd", "Cpd_std", "stdevHeadModifier", "CompStd"],
    "modifier_std": ["modifier_sd", "Word1_std", "stdevModifier", "ModStd"],
    "head_std": ["head_sd", "Word2_std", "stdevHead"],
    "text": ["sentence", "context"],
}

_ID_HEADERS = ("id", "contextid", "sentenceid", "sentid")
_ANNOTATOR_ADVICE = ' For their mean, call the column that says who rated "annotator".'
_GENERIC_STEMS = ("ratings", "rating", "compounds", "data")


@dataclass(frozen=True, slots=True)
class _Entry:
    """A row of a ratings file, with its compound's name and its parsed ratings."""

    row: Row
    name: str
    text: str
    """The rated sentence, if ratings are per sentence."""
    values: Mapping[Target, tuple[float, float | None]]
    """Each rating with its standard deviation."""


def parse_compound(text: str, matching: Matching = Matching()) -> Compound:
    """Parse a compound as a user types it: "flea market", flea_market or Apfel+Saft."""
    return parse_compounds([text], matching)[text]


def parse_compounds(
    texts: Sequence[str], matching: Matching, has_others: bool = False
) -> dict[str, Compound]:
    """Parse typed compounds, and return them by their text.

    One that cannot be split is left out with a warning. That is an error if no compound remains, unless
    `has_others` says that the caller has compounds from elsewhere.
    """
    compounds, unsplit = {}, None
    for text in texts:
        if not text.strip():
            raise NcdbError('a compound is empty. Write it in quotes, as in "flea market".')
        try:
            compounds[text] = make_compound(text, head_first=matching.is_head_first(text))
        except NoSplitError as error:
            unsplit = unsplit or error
    if unsplit and not (compounds or has_others):
        raise unsplit
    _log_assumed_heads([compound for text, compound in compounds.items() if "+" not in text], matching)
    show_splits(text.strip() for text in texts)
    return compounds


def read_ratings(
    paths: Sequence[Readable],
    inputs: Inputs = Inputs(),
    *,
    name: str | None = None,
    has_corpus: bool = False,
    names_only: bool = False,
) -> RatingSet:
    """Read files or tables in memory, and combine them into one rating set.

    `has_corpus` says that the sentences will come from a corpus, so a single sentence beside each compound is
    only an example, not a rated sentence.

    `names_only` is for evaluating existing scores. Compounds are then not split into modifier and head, and
    are not looked for in their sentences.
    """
    paths = list(dict.fromkeys(one_file(Path(path) if isinstance(path, str) else path) for path in paths))
    by_compound: dict[str, list[_Entry]] = defaultdict(list)
    entries = []
    for path in paths:
        rows = _read_rows(path, inputs, is_one_of_many=len(paths) > 1)
        entries += _entries(rows, inputs, has_corpus)
    for entry in entries:
        by_compound[fold(entry.name)].append(entry)

    compounds: dict[str, Compound] = {}
    ratings, skipped, unsplit = [], [], None
    for key, listed in by_compound.items():
        try:
            compound = Compound(listed[0].name, "", "") if names_only else _agreed_compound(listed, inputs)
            ratings += list(_ratings(compound, listed))
        except NoSplitError as error:
            unsplit = error
        except NcdbError:
            if len(listed) == 1 or not all(_has_parse_verdict(entry, "yes") for entry in listed):
                raise
            skipped.append(listed[0].name)
        else:
            compounds[key] = compound
    if unsplit and not compounds:
        raise unsplit
    if not names_only:
        bare = [key for key, listed in by_compound.items() if not any(map(_has_parts, listed))]
        show_splits(by_compound[key][0].name for key in bare)
        _log_assumed_heads([compounds[key] for key in bare if key in compounds], inputs)
    if skipped:
        log.warning(
            "Skipped %d compound(s) with several correct parses: %s.", len(skipped), list_some(skipped, 20)
        )
    to_locate = [
        entry for entry in entries if entry.text and fold(entry.name) in compounds and not names_only
    ]
    sentences, notes = _rated_sentences(to_locate, compounds, inputs)
    name = name or "+".join(sorted({_set_name(path) for path in paths}))
    return RatingSet(name, tuple(compounds.values()), tuple(ratings), sentences, notes)


def _log_assumed_heads(compounds: Sequence[Compound], matching: Matching) -> None:
    heads = [f"{item.head} in {item.name}" for item in compounds if not item.name.isalpha()]
    if heads and get_language(matching.language).head_first and not matching.head_first:
        log.warning(
            "With --language %s the head is the first word, unless that is a common adjective: %s. "
            "--head-first always takes the first word, and a head column names any.",
            matching.language,
            list_some(heads),
        )


def require_ratings(ratings: RatingSet, source: object) -> RatingSet:
    """Return the set, or raise an error that names `source` if it is only a list of compounds."""
    if not ratings.ratings:
        raise NcdbError(f"{source} has no ratings. Name their column with --column compound_rating=NAME.")
    return ratings


def _set_name(source: Readable) -> str:
    """Name a rating set after its file, or after its folder if the file has a name such as ratings.tsv."""
    path = nominal_path(source)
    stem = plain_name(path).stem
    return readable((stem.lower() in _GENERIC_STEMS and path.resolve().parent.name) or stem)


def _entries(rows: list[Row], inputs: Inputs, has_corpus: bool) -> list[_Entry]:
    """Parse the rows of one file, deciding whether its ratings are per compound or per sentence."""
    name_of = cache(compound_name)
    names = [name_of(row.text("compound")) or _compound(row, inputs).name for row in rows]
    found = rows[0].columns
    has_ids = not has_corpus and any(header_key(header) in _ID_HEADERS for header in rows[0].cells)
    # Separate rows for a compound's modifier and head have different roles, and so are not duplicates.
    n_distinct = len({(name, *row.columns) for name, row in zip(names, rows, strict=True)})
    is_per_sentence = "text" in found and ("text" in inputs.columns or has_ids or n_distinct < len(names))
    entries = []
    for row, name in zip(rows, names, strict=True):
        if "text" in found and not is_per_sentence:
            row = replace(
                row, columns={role: header for role, header in row.columns.items() if role != "text"}
            )
        if is_per_sentence and not row.text("text"):
            raise row.error("the sentence is missing. Fill it in, or remove the row.")
        values = {
            target: (rating, row.number(f"{target}_std"))
            for target in TARGETS
            if (rating := row.number(f"{target}_rating")) is not None
        }
        entries.append(_Entry(row, name, clean(row.text("text")), values))
    if any(header_key(header) == "correctparse" for header in rows[0].cells):
        return [entry for entry in entries if not _has_parse_verdict(entry, "no")]
    return entries


def _read_rows(path: Readable, inputs: Inputs, *, is_one_of_many: bool) -> list[Row]:
    """Read one file's rows, converting long formats and survey exports to the usual layout."""
    columns, encoding = inputs.columns, inputs.encoding
    if is_one_of_many and columns:
        # The user's headers may be meant for another of the files.
        with suppress(NcdbError):
            return _read_rows(path, inputs, is_one_of_many=False)
        table = read_table(path, ROLES, encoding=encoding)
        if set(columns) <= set(table.columns):
            columns = {}
    table = read_table(path, ROLES, columns=columns, encoding=encoding)
    is_list = table.headers and all(header.startswith("column_") for header in table.headers[1:])
    if is_list and not table.columns:
        table = read_table(path, ROLES, columns={"compound": "1"}, encoding=encoding)
    if "compound" not in table.columns and not {"modifier", "head"} <= set(table.columns):
        if answers := survey_rows(table):
            return widen(answers, inputs)
        raise table.lacks(
            "the compound",
            "Name it with --column compound=NAME, and likewise the ratings. "
            "A survey export with a column for each item needs a row for each compound instead.",
        )
    rows = [row for row in table.rows if not _is_comment(row)]
    if not rows:
        raise NcdbError(f"{path} lists no compounds.")

    found = dict(table.columns)
    for word in ("modifier", "head"):
        if word in found and f"{word}_rating" not in found and _is_numeric(rows, found[word]):
            found[f"{word}_rating"] = found.pop(word)
    rows = widen(rows if found == table.columns else [replace(row, columns=found) for row in rows], inputs)
    if not any(f"{target}_rating" in rows[0].columns for target in TARGETS):
        unused = [shorten(h) for h in table.headers if h not in found.values() and _is_numeric(rows, h)]
        if unused and "log_likelihood" not in table.headers:  # `ncdb find` writes that column.
            log.warning(
                "%s: read as a list without ratings. For one of %s, add --column compound_rating=NAME.",
                path,
                list_some(unused, 20),
            )
    return rows


def _is_comment(row: Row) -> bool:
    first, *others = [cell for cell in row.cells.values() if cell] or ["# "]
    return first.startswith("# ") or (first.startswith("#") and not others)


def _is_numeric(rows: Sequence[Row], header: str) -> bool:
    cells = [cell for row in rows if (cell := row.cells.get(header))]
    return sum(cell.strip("+-0123456789.,") == "" for cell in cells) > len(cells) / 2


def _has_parse_verdict(entry: _Entry, verdict: str) -> bool:
    """Check LADEC's column correctParse. LADEC has a row for each way to split a word."""
    cells = (cell for header, cell in entry.row.cells.items() if header_key(header) == "correctparse")
    return next(cells, "").lower() == verdict


def _compound(row: Row, matching: Matching) -> Compound:
    try:
        text = row.text("compound")
        return make_compound(
            text, row.text("modifier"), row.text("head"), head_first=matching.is_head_first(text)
        )
    except NcdbError as error:
        raise type(error)(str(row.error(str(error)))) from None


def _has_parts(entry: _Entry) -> bool:
    """Say whether the row itself gives the compound's modifier or head."""
    return bool(entry.row.text("modifier") or entry.row.text("head")) or "+" in entry.row.text("compound")


def _agreed_compound(listed: Sequence[_Entry], matching: Matching) -> Compound:
    """Return the compound that these rows describe. Rows that split it differently are an error."""
    split = list(filter(_has_parts, listed)) or listed[:1]
    compound = _compound(split[0].row, matching)
    for entry in split[1:]:
        if word_spans(_compound(entry.row, matching)) != word_spans(compound):
            raise _conflict(entry, split[0], "another modifier or head")
    return compound


def _ratings(compound: Compound, listed: Sequence[_Entry]) -> Iterator[Rating]:
    """Yield one rating for each sentence and target. Duplicate rows must agree."""
    judged: dict[tuple[str, Target], list[_Entry]] = defaultdict(list)
    for entry in listed:
        for target in entry.values:
            judged[entry.text, target].append(entry)
    for (text, target), (first, *repeats) in judged.items():
        rating, std = first.values[target]
        for repeat in repeats:
            if repeat.values[target][0] != rating:
                raise _conflict(repeat, first, f"another {target} rating", _ANNOTATOR_ADVICE)
        yield Rating(
            compound.name, target, rating, std, sequence_id(text) if text else None, first.row.others
        )


def _conflict(entry: _Entry, earlier: _Entry, difference: str, advice: str = "") -> NcdbError:
    place = position(earlier.row.path, earlier.row.line)
    if entry.row.path != earlier.row.path:
        place += f" of {earlier.row.path}"
    what = f"this sentence for {shorten(entry.name)}" if entry.text else shorten(entry.name)
    return entry.row.error(f"{what} is also on {place}, with {difference}. Keep one of the two.{advice}")


def _rated_sentences(
    entries: Sequence[_Entry], compounds: Mapping[str, Compound], matching: Matching
) -> tuple[tuple[records.Sequence, ...], tuple[str, ...]]:
    """Locate each compound in its rated sentences. Return those, and a note on any that lack it."""
    sentences: dict[tuple[str, str], records.Sequence] = {}
    missed = []
    for entry in entries:
        row, compound = entry.row, compounds[fold(entry.name)]
        found = find_named(
            entry.text, compound, matching, file=readable(row.path), line=row.line, columns=row.others
        )
        if found:
            sentences.setdefault((found.compound, found.text), found)
        else:
            source = f"{row.path}," if isinstance(row.path, MemoryTable) else row.path.name
            missed.append(f"{source} {position(row.path, row.line)} ({entry.name})")
    if not missed:
        return tuple(sentences.values()), ()
    note = f"Left out {len(missed):,} rated sentence(s) without their compound: {list_some(missed, 10)}."
    note += " Check their spelling, or name the --language."
    if not sentences:
        raise NcdbError(note)
    return tuple(sentences.values()), (note,)
