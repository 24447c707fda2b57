"""Reads lists of compounds, with or without human ratings."""

import logging
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.inputs import records
from ncdb.inputs.compounds import compound_name, fold, make_compound, show_splits, word_spans
from ncdb.inputs.matching.forms import clean, find_named
from ncdb.inputs.names import spellings
from ncdb.inputs.options import Inputs, Matching
from ncdb.inputs.rating_tables import RATING_ADVICE, holds_compound, read_rating_rows
from ncdb.inputs.records import TARGETS, Compound, Rating, RatingSet, Target, sequence_id
from ncdb.inputs.sources import MemoryTable, Readable, nominal_path, position
from ncdb.inputs.splitting import NoSplitError
from ncdb.inputs.tables.reader import Row, header_key
from ncdb.inputs.text import counted, list_some, one_file, plain_name, readable, shorten
from ncdb.languages import get_language

log = logging.getLogger(__name__)

_ID_HEADERS = ("id", "contextid", "sentenceid", "sentid")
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
            compounds[text] = make_compound(
                text, head_first=matching.is_head_first(text), language=matching.language
            )
        except NoSplitError as error:
            unsplit = unsplit or error
    if unsplit and not (compounds or has_others):
        raise unsplit
    _log_assumed_heads([compound for text, compound in compounds.items() if "+" not in text], matching)
    show_splits((text.strip() for text in texts), matching.language)
    return compounds


def read_ratings(
    paths: Sequence[Readable],
    inputs: Inputs = Inputs(),
    *,
    name: str | None = None,
    has_corpus: bool = False,
    names_only: bool = False,
    is_list: bool = False,
    known: Sequence[Compound] = (),
    check_names: Callable[[Iterable[str]], None] | None = None,
) -> RatingSet:
    """Read files or tables in memory, and combine them into one rating set.

    `has_corpus` says that the sentences will come from a corpus, so a single sentence beside each compound is
    only an example, not a rated sentence.

    `names_only` is for evaluating existing scores. Compounds are then not split into modifier and head, and
    are not looked for in their sentences.

    `is_list` says that only the compounds will be used, so candidates without a rating get no note.

    A compound takes the spelling that it has among the `known` compounds, or else in an earlier file.
    `check_names` sees every name before any compound is split.
    """
    paths = list(dict.fromkeys(one_file(Path(path) if isinstance(path, str) else path) for path in paths))
    by_compound: dict[str, list[_Entry]] = defaultdict(list)
    entries: list[_Entry] = []
    by_name = {compound.name: compound for compound in known}
    for rows in read_rating_rows(paths, inputs, is_list=is_list):
        entries += _respelled(_entries(rows, inputs, has_corpus), by_name, entries)
    if check_names:
        check_names(entry.name for entry in entries)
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
        show_splits((by_compound[key][0].name for key in bare), inputs.language)
        _log_assumed_heads([compounds[key] for key in bare if key in compounds], inputs)
    if skipped:
        log.warning(
            "Skipped %s with several correct parses: %s.",
            counted(len(skipped), "compound"),
            list_some(skipped, 20),
        )
    to_locate = [
        entry for entry in entries if entry.text and fold(entry.name) in compounds and not names_only
    ]
    sentences, notes = _rated_sentences(to_locate, compounds, inputs)
    name = name or "+".join(sorted({_set_name(path) for path in paths}))
    texts = tuple(entry.text for entry in entries if entry.text)
    return RatingSet(name, tuple(compounds.values()), tuple(ratings), sentences, notes, texts)


def _log_assumed_heads(compounds: Sequence[Compound], matching: Matching) -> None:
    heads = [f"{item.head} in {item.name}" for item in compounds if not item.name.isalpha()]
    if heads and get_language(matching.language).head_first and not matching.head_first:
        log.warning(
            "In %s the head is the first word, unless that is a common adjective: %s. "
            "To change that, give a column of heads, or add --head-first to always take the first word.",
            get_language(matching.language).name,
            list_some(heads),
        )


def require_ratings(ratings: RatingSet, source: object) -> RatingSet:
    """Return the set, or raise an error that names `source` if it is only a list of compounds."""
    if not ratings.ratings:
        raise NcdbError(f"{source} has no ratings. Name their column with {RATING_ADVICE}.")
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


def _respelled(
    entries: list[_Entry], known: Mapping[str, Compound], earlier: Sequence[_Entry]
) -> list[_Entry]:
    """Give one file's compounds the spellings that they have among the `known` ones, or in `earlier` rows."""
    if not (known or earlier):
        return entries
    by_name = {entry.name: entry for entry in reversed(earlier)}
    spelled = spellings((entry.name for entry in entries), [*known, *by_name])
    respelled = []
    for entry in entries:
        name, row = spelled[entry.name], entry.row
        # The row's own modifier and head may not fit the other spelling, so those come with the name.
        if name != entry.name and (name in known or fold(name) != fold(entry.name)):
            parts = (
                {"compound": name, "modifier": known[name].modifier, "head": known[name].head}
                if name in known
                else {role: by_name[name].row.text(role) for role in ("compound", "modifier", "head")}
            )
            columns = {role: row.columns.get(role, f"ncdb_{role}") for role in parts}
            cells = {columns[role]: text for role, text in parts.items()}
            row = replace(row, cells={**row.cells, **cells}, columns={**row.columns, **columns})
        respelled.append(replace(entry, name=name, row=row))
    return respelled


def _has_parse_verdict(entry: _Entry, verdict: str) -> bool:
    """Check LADEC's column correctParse. LADEC has a row for each way to split a word."""
    cells = (cell for header, cell in entry.row.cells.items() if header_key(header) == "correctparse")
    return next(cells, "").lower() == verdict


def _compound(row: Row, matching: Matching) -> Compound:
    try:
        text = row.text("compound")
        return make_compound(
            text,
            row.text("modifier"),
            row.text("head"),
            head_first=matching.is_head_first(text),
            language=matching.language,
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
                raise _conflict(repeat, first, f"another {target} rating", _advice(repeat.row, first.row))
        yield Rating(
            compound.name, target, rating, std, sequence_id(text) if text else None, first.row.others
        )


def _advice(row: Row, earlier: Row) -> str:
    """Say how to keep both of two rows that rate the same item differently."""
    for header, cell in row.others.items() if "text" not in row.columns else ():
        if (
            cell != earlier.cells.get(header)
            and holds_compound(row, header)
            and holds_compound(earlier, header)
        ):
            return (
                f" If they rate the sentences in {shorten(header)}, add --column text={shlex.quote(header)}."
            )
    return ' To use their mean, rename the column that identifies the rater to "annotator".'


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
    note = f"Left out {counted(len(missed), 'rated sentence')} without the compound: "
    note += f"{list_some(missed, 10)}. Check the spelling."
    if not sentences:
        raise NcdbError(note)
    return tuple(sentences.values()), (note,)
