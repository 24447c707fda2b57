"""Lists a corpus's noun compounds, starting with those whose parts are most strongly associated."""

import logging
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from ncdb.batches import batched
from ncdb.errors import NcdbError
from ncdb.finding.counting import count_keys
from ncdb.finding.judging import Candidate, Entry, Judge
from ncdb.finding.scratch import Scratch, open_scratch
from ncdb.finding.tagging import CoarseTagger
from ncdb.finding.tokens import BOUNDARY, SEPARATOR, Token
from ncdb.finding.uses import Rejection
from ncdb.finding.vocabulary import read_corpus, word_blocks
from ncdb.finding.windows import merged_samples, sample_windows
from ncdb.finding.words import language_and_rules
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.options import USUAL_FORMS, Matching
from ncdb.inputs.text import counted
from ncdb.languages import LANGUAGES, get_language
from ncdb.progress import progress
from ncdb.stats.association import log_likelihood
from ncdb.warehouse.sql import read_sql
from ncdb.workers import Workers

log = logging.getLogger(__name__)

MIN_COUNT = 5
_CANDIDATES_PER_TASK = 250
_WORDS_PER_TASK = 1000
_BATCH_ROWS = 20_000
_CANDIDATES_PER_COMPOUND, _MIN_LIKELY = 20, 2000
"""With `top`, windows are first sampled for only this many candidates. Nearly always, no more are needed."""
_SCHEMA = pa.schema(
    dict.fromkeys(["compound", "modifier", "head"], pa.string())
    | {"count": pa.int64(), "log_likelihood": pa.float64()}
)


def find_compounds(
    corpus: Corpus,
    min_count: int = MIN_COUNT,
    top: int | None = None,
    matching: Matching = Matching(**USUAL_FORMS),
    workers: Workers = Workers(),
    for_scoring: bool = False,
) -> pa.Table:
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
    rejections: Counter[Rejection] = Counter()
    with open_scratch(workers) as scratch:
        n_words, is_capitalised = read_corpus(corpus, matching, scratch)
        if not n_words:
            raise NcdbError("The corpus holds no words. Check the path after --corpus, and --text-column.")
        tagged = scratch.column(read_sql("finding/tagged_tokens"), separator=SEPARATOR)
        trusts_tags = CoarseTagger(rules.tagger).recognises(list(map(Token.parse, tagged)))
        judge = Judge(corpus.language, matching, trusts_tags, is_capitalised, for_scoring)
        n_candidates = _rank_candidates(scratch, judge, min_count, n_words)
        n_likely = min(n_candidates, max(_MIN_LIKELY, (top or n_candidates) * _CANDIDATES_PER_COMPOUND))
        with closing(_verdicts(scratch, judge, sorted({0, n_likely, n_candidates}))) as verdicts:
            rows = islice(_listed(verdicts, rejections), top)
            found = pa.Table.from_batches(map(_as_batch, batched(rows, _BATCH_ROWS)), _SCHEMA)
    summary = (
        f"Found {counted(len(found), 'compound')} with {counted(min_count, 'use')} or more in "
        f"{n_words:,} words" + (", and stopped there because of --top." if len(found) == top else ".")
    )
    if rejections[Rejection.NAME] or rejections[Rejection.FRAGMENT]:
        summary += (
            f" Left out {counted(rejections[Rejection.NAME], 'name')} "
            f"and {counted(rejections[Rejection.FRAGMENT], 'fragment')} of longer terms."
        )
    if n_unscored := rejections[Rejection.CLUTTER]:
        summary += (
            f" Another {n_unscored:,} are mostly names, free phrases or other forms of a listed word, "
            "and are listed only without --score."
        )
    log.info("%s", summary if found else f"{summary} Lower --min-count, or check --language.")
    return found


def _rank_candidates(scratch: Scratch, judge: Judge, min_count: int, n_words: int) -> int:
    """Count the words and pairs, rank those that may be compounds, and return their number."""
    language, rules = language_and_rules(judge.code)
    tokens = scratch.batches(read_sql("finding/commonest_tokens"), _WORDS_PER_TASK, boundary=BOUNDARY)
    scratch.fill("common_tokens", judge.content_words, tokens)
    count = partial(count_keys, scratch.arrays("from function_words")["base"])
    for keys, hyphenated in scratch.workers.map(count, word_blocks("Counting", judge.matching, scratch)):
        scratch.append("block_keys", keys)
        scratch.append("hyphenated", hyphenated)
    if language.splitting:
        words = scratch.batches(read_sql("finding/frequent_words"), _WORDS_PER_TASK, min_count=min_count)
        scratch.fill("splits", judge.splits, progress("Splitting", "batch", words))
    query = read_sql("finding/candidates")
    for rows in scratch.batches(
        query, _BATCH_ROWS, min_count=min_count, has_open_compounds=rules.has_open_compounds
    ):
        strengths = log_likelihood(rows["n"], rows.pop("n_first"), rows.pop("n_last"), n_words)
        scratch.append("strengths", rows | {"strength": strengths})
    return int(scratch.value(read_sql("finding/ranks")))


def _verdicts(scratch: Scratch, judge: Judge, bounds: list[int]) -> Generator[Entry | Rejection, None, None]:
    """Judge the candidates in order, with a pass over the blocks for each range of ranks between bounds."""
    for start, end in pairwise(bounds):
        query = f"""
            with of_block as (select key, slot from wanted where block = ? union all from always_wanted)
            from of_block where slot >= {2 * start} and slot < {2 * end}
        """
        blocks = word_blocks("Sampling", judge.matching, scratch)
        scratch.execute("create or replace table windows (slot int, hash uint64, block int, tokens text)")
        scratch.fill(
            "windows", sample_windows, ((block, scratch.arrays(query, block.number)) for block in blocks)
        )
        with closing(_candidates(scratch, start, end)) as candidates:
            tasks = batched(progress("Tagging", "candidate", candidates, end - start), _CANDIDATES_PER_TASK)
            yield from chain.from_iterable(scratch.workers.map(judge.verdicts, tasks))


def _candidates(scratch: Scratch, start: int, end: int) -> Generator[Candidate, None, None]:
    """Yield the candidates of these ranks, each with its sample of windows."""
    query = "select slot, hash, tokens from windows order by slot, hash, block"
    samples = merged_samples(scratch.batches(query, _BATCH_ROWS))
    slot, windows = next(samples, (-1, []))
    query = f"""
        select rank, key, first_word, last_word, n, strength from ranked
        where rank >= {start} and rank < {end} order by rank
    """
    for rows in scratch.batches(query, _BATCH_ROWS):
        columns = (np.array(column, object) for column in rows.values())
        for rank, key, first, last, count, strength in zip(*columns, strict=True):
            found: list[list[str]] = [[], []]
            while slot // 2 == rank:
                found[slot % 2] = windows
                slot, windows = next(samples, (-1, []))
            yield Candidate(key, first, last, count, strength, found[0], len(found[1]))


def _listed(
    verdicts: Iterable[Entry | Rejection], rejections: Counter[Rejection]
) -> Iterator[tuple[Any, ...]]:
    """Yield the entries' rows, and count the rejections. Of the forms of one word, the first is kept."""
    seen: set[str] = set()
    for verdict in verdicts:
        if isinstance(verdict, Rejection):
            rejections[verdict] += 1
        elif verdict.forms & seen:
            rejections[Rejection.CLUTTER] += 1
        else:
            seen |= verdict.forms
            yield verdict.row


def _as_batch(rows: list[tuple[Any, ...]]) -> pa.RecordBatch:
    return pa.record_batch(list(map(list, zip(*rows, strict=True))), _SCHEMA)
