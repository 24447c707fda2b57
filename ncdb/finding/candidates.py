"""From a corpus to its noun compounds, the most strongly associated first."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from tempfile import TemporaryFile

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from tqdm import tqdm

from ncdb.errors import NcdbError
from ncdb.finding.closed import convincing_split, judge_closed
from ncdb.finding.counting import BEFORE, Windows, count_pairs, unpack
from ncdb.finding.languages import Language, language_of, likelier_language
from ncdb.finding.phrases import Refusal, Use, judge_phrase, may_be_content
from ncdb.finding.tagging import Tagger, load_tagger
from ncdb.finding.tokens import TokenStream
from ncdb.finding.vocabulary import Vocabulary
from ncdb.inputs import splitting
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.records import Compound, Sentence
from ncdb.stats.association import log_likelihood

log = logging.getLogger(__name__)

MIN_COUNT = 5
_N_COMMONEST = 2000


@dataclass(frozen=True)
class Found:
    compound: Compound
    count: int
    log_likelihood: float


def find_compounds(corpus: Corpus, min_count: int = MIN_COUNT, top: int | None = None) -> list[Found]:
    language = language_of(corpus.language)
    log.info("%s", corpus.format_note)
    with TemporaryFile(prefix="ncdb-") as spool:
        stream = TokenStream(_sentences(corpus), spool)
        vocabulary = Vocabulary(stream, language)
        if not vocabulary.n_words:
            raise NcdbError("The corpus holds no words. Check the path after --corpus, and --text-column.")
        if other := likelier_language(language, vocabulary.count):
            log.warning(
                "The corpus was read as %s, but seems to need --language %s.", language.code, other.code
            )
        tagger = Tagger(language.code, stream.tokens)
        candidates = np.concatenate(
            [
                _phrases(stream, vocabulary, language, tagger, min_count),
                _closed(vocabulary, language, min_count),
            ]
        )
        windows = Windows(stream, vocabulary, candidates[:, 0])
    refusals: Counter[Refusal] = Counter()
    found = list(islice(_judged(candidates, windows, stream, vocabulary, language, tagger, refusals), top))
    summary = (
        f"{'Stopped at the most strongly associated' if len(found) == top else 'Found'} {len(found):,} "
        f"compound(s) with {min_count} uses or more in {vocabulary.n_words:,} words. "
        f"Left out {refusals[Refusal.NAME]:,} name(s) "
        f"and {refusals[Refusal.FRAGMENT]:,} fragment(s) of longer terms."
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


def _sentences(corpus: Corpus) -> Iterator[Sentence]:
    sentences = corpus.sentences()
    first = list(islice(sentences, 1))
    if first and not (first[0].tokens and first[0].tokens.tags):
        load_tagger(corpus.language)  # If it is missing, say so before the long read.
    return chain(first, sentences)


def _phrases(
    stream: TokenStream, vocabulary: Vocabulary, language: Language, tagger: Tagger, min_count: int
) -> NDArray[np.int64]:
    """Rows of a key, its count and the counts of its two parts."""
    if not language.has_phrases:
        return np.empty((0, 4), np.int64)
    keys, counts = count_pairs(stream, vocabulary, min_count)
    first, last = unpack(keys)
    # Looking a word up is slow, but the commonest few are in most of the pairs that are no compounds.
    commonest = np.argsort(-stream.counts, kind="stable")[:_N_COMMONEST]
    is_content = np.array([may_be_content(stream.tokens[number], tagger) for number in commonest])
    never = np.setdiff1d(vocabulary.base[commonest[~is_content]], vocabulary.base[commonest[is_content]])
    rows = np.column_stack([keys, counts, vocabulary.first_counts[first], vocabulary.base_counts[last]])
    return rows[~np.isin(first, never) & ~np.isin(last, never)]


def _closed(vocabulary: Vocabulary, language: Language, min_count: int) -> NDArray[np.int64]:
    """The same for single words. A part's count is of its uses alone and in this compound."""
    rows, counts = [], vocabulary.base_counts
    for word in np.flatnonzero(counts >= min_count).tolist() if language.code in splitting.LANGUAGES else ():
        if split := convincing_split(vocabulary.words[word], language):
            parts = (vocabulary.numbers.get(part.lower()) for part in (split.modifier, split.head))
            rows.append(
                [word, counts[word], *(counts[word] + (counts[part] if part else 0) for part in parts)]
            )
    return np.array(rows, np.int64).reshape(-1, 4)


def _judged(
    candidates: NDArray[np.int64],
    windows: Windows,
    stream: TokenStream,
    vocabulary: Vocabulary,
    language: Language,
    tagger: Tagger,
    refusals: Counter[Refusal],
) -> Iterator[Found]:
    keys, counts, first_counts, last_counts = candidates.T
    strengths = log_likelihood(counts, first_counts, last_counts, vocabulary.n_words)
    words = [
        (vocabulary.words[first], vocabulary.words[last]) for first, last in zip(*unpack(keys), strict=True)
    ]
    order = sorted(range(len(keys)), key=lambda at: (-strengths[at], words[at], keys[at]))
    for at in tqdm(order, "Tagging", unit="candidate", delay=2, leave=False, disable=None):
        first, last = words[at]
        uses = []
        for row in windows.of(keys[at]):
            is_linked = vocabulary.is_joint[row[BEFORE + 1]] or vocabulary.link[row[BEFORE + 1]]
            end = BEFORE + (1 + bool(is_linked) if first else 0)
            uses.append(Use([stream.tokens[number] for number in row], end))
        if first:
            verdict = judge_phrase(uses, (first, last), language, tagger)
        elif split := convincing_split(last, language):
            verdict = judge_closed(uses, last, split, language, tagger)
        if isinstance(verdict, Refusal):
            refusals[verdict] += 1
        else:
            yield Found(verdict, int(counts[at]), float(strengths[at]))
