"""Lists a corpus's noun compounds, starting with those whose parts are most strongly associated."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from tempfile import TemporaryFile

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from tqdm import tqdm

from ncdb.errors import NcdbError
from ncdb.finding.closed_compounds import ClosedJudge
from ncdb.finding.counting import FIRST, WindowSample, count_pairs, count_words, pack, unpack
from ncdb.finding.entries import EntryJudge
from ncdb.finding.open_compounds import OpenJudge
from ncdb.finding.tagging import CoarseTagger
from ncdb.finding.tokens import TokenStream
from ncdb.finding.uses import Rejection, Use
from ncdb.finding.vocabulary import Vocabulary
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.options import USUAL_FORMS, Matching
from ncdb.inputs.records import Compound
from ncdb.languages import LANGUAGES, get_language
from ncdb.stats.association import log_likelihood

log = logging.getLogger(__name__)

MIN_COUNT = 5
_N_PRETAGGED_TOKENS = 2000
_CLOSED_USES_PER_APART = 100
_CERTAINLY_APART = 10
"""A closed word counts as also written apart if that happens once in every 100 uses, or 10 times in all."""

_Candidates = NDArray[np.int64]
"""One row for each candidate: its key, its count, and the counts of its first and last part."""


@dataclass(frozen=True)
class Found:
    compound: Compound
    count: int
    log_likelihood: float


def find_compounds(
    corpus: Corpus,
    min_count: int = MIN_COUNT,
    top: int | None = None,
    matching: Matching = Matching(**USUAL_FORMS),
    for_scoring: bool = False,
) -> list[Found]:
    """Return the compounds that occur at least `min_count` times, or the `top` most strongly associated.

    A list `for_scoring` leaves out what would clutter a ranking of the least literal.
    """
    language = get_language(corpus.language)
    if not (rules := language.finding):
        supported = ", ".join(code for code, known in LANGUAGES.items() if known.finding)
        raise NcdbError(
            f"The text's language is {language.name}, and ncdb finds compounds only in {supported}. "
            "For another language, list them yourself and run `ncdb score --compounds FILE`."
        )
    log.info("%s", corpus.format_note)
    with TemporaryFile(prefix="ncdb-") as spool:
        stream = TokenStream(corpus.sentences(), spool, rules)
        vocabulary = Vocabulary(stream, language, rules, matching)
        if not vocabulary.n_words:
            raise NcdbError("The corpus holds no words. Check the path after --corpus, and --text-column.")
        tagger = CoarseTagger(rules.tagger, stream.tokens)
        open_judge, closed_judge = OpenJudge(language, rules, tagger), ClosedJudge(language, rules, tagger)
        candidates: _Candidates = np.empty((0, 4), np.int64)
        if rules.has_open_compounds:
            candidates = _open_candidates(stream, vocabulary, open_judge, min_count)
        apart_keys: dict[int, int] = {}
        if language.splitting:
            closed, apart_keys = _closed_candidates(stream, vocabulary, closed_judge, min_count)
            candidates = np.concatenate([candidates, closed])
        keys = np.array([*candidates[:, 0], *apart_keys.values()], np.int64)
        windows = WindowSample(stream, vocabulary, keys)
    rejections: Counter[Rejection] = Counter()
    entry_judge = EntryJudge(language, rules, matching)

    def accepted() -> Iterator[Found]:
        for key, first, last, count, strength in _by_association(candidates, vocabulary):
            uses = [_as_use(window, bool(first), stream, vocabulary) for window in windows.of(key)]
            if vocabulary.is_capitalised or all(use.is_in_capitals for use in uses):
                uses = [use.in_usual_case(language) for use in uses]
            if first:
                verdict = open_judge.judge(uses, (first, last))
            else:
                n_apart = len(windows.of(apart_keys[key])) if key in apart_keys else 0
                is_also_apart = n_apart >= min(count / _CLOSED_USES_PER_APART, _CERTAINLY_APART)
                verdict = closed_judge.judge(uses, last, is_also_apart)
            if for_scoring and isinstance(verdict, Compound):
                verdict = entry_judge.judge(verdict, uses)
            if isinstance(verdict, Rejection):
                rejections[verdict] += 1
            else:
                yield Found(verdict, count, strength)

    found = list(islice(accepted(), top))
    summary = (
        f"{'Stopped at the most strongly associated' if len(found) == top else 'Found'} {len(found):,} "
        f"compound(s) with {min_count} uses or more in {vocabulary.n_words:,} words. "
        f"Left out {rejections[Rejection.NAME]:,} name(s) "
        f"and {rejections[Rejection.FRAGMENT]:,} fragment(s) of longer terms."
    )
    if n_unscored := rejections[Rejection.CLUTTER]:
        summary += (
            f" Another {n_unscored:,} are mostly names, free phrases or other forms of a listed word, "
            "and are listed only without --score."
        )
    log.info("%s", summary if found else f"{summary} Lower --min-count, or check --language.")
    return found


def found_table(found: Sequence[Found]) -> pa.Table:
    return pa.table(
        {
            "compound": pa.array([item.compound.name for item in found], pa.string()),
            "modifier": pa.array([item.compound.modifier for item in found], pa.string()),
            "head": pa.array([item.compound.head for item in found], pa.string()),
            "count": pa.array([item.count for item in found], pa.int64()),
            "log_likelihood": pa.array([round(item.log_likelihood, 1) for item in found], pa.float64()),
        }
    )


def _open_candidates(
    stream: TokenStream, vocabulary: Vocabulary, judge: OpenJudge, min_count: int
) -> _Candidates:
    """Return the frequent pairs of words, except those that include a common function word."""
    keys, counts = count_pairs(stream, vocabulary, min_count)
    first, last = unpack(keys)
    # Tagging every token would be slow. The commonest ones are enough to rule out most pairs.
    commonest = np.argsort(-stream.counts, kind="stable")[:_N_PRETAGGED_TOKENS]
    is_content = np.array([judge.may_be_content_word(stream.tokens[token]) for token in commonest])
    words = vocabulary.base[commonest]
    function_words = np.setdiff1d(words[~is_content], words[is_content])
    rows = np.column_stack([keys, counts, vocabulary.first_counts[first], vocabulary.base_counts[last]])
    return rows[~np.isin(first, function_words) & ~np.isin(last, function_words)]


def _closed_candidates(
    stream: TokenStream, vocabulary: Vocabulary, judge: ClosedJudge, min_count: int
) -> tuple[_Candidates, dict[int, int]]:
    """Return the frequent words that can be split, and the keys that they would have if written apart.

    A part is counted both alone and inside this word.
    """
    rows, apart_keys, counts = [], {}, count_words(stream, vocabulary)
    for word in np.flatnonzero(counts >= min_count).tolist():
        if split := judge.split(spelling := vocabulary.words[word], is_also_apart=True):
            first, last = map(vocabulary.ids.get, (spelling[: -len(split.head)], split.head.lower()))
            if first and last:
                apart_keys[word] = pack(first, last)
            alone = (vocabulary.count(part.lower()) for part in (split.modifier, split.head))
            rows.append([word, counts[word], *(counts[word] + count for count in alone)])
    return np.array(rows, np.int64).reshape(-1, 4), apart_keys


def _by_association(
    candidates: _Candidates, vocabulary: Vocabulary
) -> Iterator[tuple[int, str, str, int, float]]:
    """Yield each candidate's key, first and last word, count and log-likelihood, the strongest first.

    For a closed compound, the first word is empty and the last is the whole compound.
    """
    keys, counts, first_counts, last_counts = candidates.T
    strengths = log_likelihood(counts, first_counts, last_counts, vocabulary.n_words)
    words = [
        (vocabulary.words[first], vocabulary.words[last]) for first, last in zip(*unpack(keys), strict=True)
    ]
    order = sorted(range(len(keys)), key=lambda at: (-strengths[at], words[at], keys[at]))
    for at in tqdm(order, "Tagging", unit="candidate", delay=2, leave=False, disable=None):
        first, last = words[at]
        yield int(keys[at]), first, last, int(counts[at]), float(strengths[at])


def _as_use(window: list[int], is_open: bool, stream: TokenStream, vocabulary: Vocabulary) -> Use:
    following = window[FIRST + 1]
    is_linked = vocabulary.is_hyphen[following] or vocabulary.preposition[following]
    last = FIRST + (2 if is_linked else 1) if is_open else FIRST
    return Use([stream.tokens[token] for token in window], last)
