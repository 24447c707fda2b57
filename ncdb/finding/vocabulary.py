"""Tokenises a corpus and groups its tokens into words, so that a singular and its plural count together."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ncdb.finding.counting import WordBlock
from ncdb.finding.scratch import Scratch
from ncdb.finding.tokens import tokenise
from ncdb.finding.words import describe_tokens, family_singulars, language_and_rules, plain_spellings
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.options import Matching
from ncdb.progress import progress
from ncdb.warehouse.sql import read_sql
from ncdb.workers import Workers

_WORDS_PER_TASK = 8000
_FAMILIES_PER_TASK = 2000


class Vocabulary(NamedTuple):
    n_words: int
    is_capitalised: bool
    """Whether the corpus is in capitals or Title Case, so that a capital is no sign of a name."""


def read_corpus(corpus: Corpus, matching: Matching, scratch: Scratch) -> Vocabulary:
    """Keep the corpus's blocks as token ids, and fill the tables of tokens and words."""
    code = corpus.language
    language, rules = language_and_rules(code)
    with progress("Reading", "B") as bar:
        for block in scratch.workers.map(
            partial(tokenise, rules.elided_words, rules.gender_mark), corpus.blocks()
        ):
            tokens = pc.split_pattern(pa.array([block.tokens], pa.string()), " ").flatten()
            places = {"block": np.full(len(tokens), len(scratch.blocks)), "place": np.arange(len(tokens))}
            scratch.append("block_tokens", places | {"token": tokens, "n": block.counts})
            scratch.blocks.append((block.ids, block.tokens))
            bar.update(block.size)
    if len(scratch.blocks) == 1:
        # Loading the dictionaries in every worker would take longer than the rest of the work.
        scratch.workers = Workers()
    scratch.execute(read_sql("finding/tokens"))
    batches = scratch.batches("select token_id, token from tokens", _WORDS_PER_TASK)
    scratch.fill("token_features", partial(describe_tokens, code, matching), batches)
    families = read_sql("finding/families")
    batches = scratch.batches(families, _FAMILIES_PER_TASK, any_stem=language.capitalises_nouns)
    scratch.fill("singulars", partial(family_singulars, code), batches)
    scratch.execute(read_sql("finding/bases"))
    if matching.spellings and language.substitutes:
        totals = "select base as word, sum(n)::bigint as n from token_bases group by base"
        scratch.fill(
            "plain_spellings", partial(plain_spellings, code), scratch.batches(totals, _WORDS_PER_TASK)
        )
    is_capitalised = scratch.value(read_sql("finding/is_capitalised"))
    words = read_sql("finding/words")
    n_words = scratch.value(words, head_first=language.head_first, is_capitalised=is_capitalised)
    return Vocabulary(n_words, is_capitalised)


def word_blocks(step: str, matching: Matching, scratch: Scratch) -> Iterator[WordBlock]:
    """Yield each block with the vocabulary's facts about its own tokens. A worker needs no others."""
    query = "select * exclude (block) from block_words where block = ?"
    for number, (ids, tokens) in enumerate(progress(step, "block", scratch.blocks, len(scratch.blocks))):
        columns = scratch.arrays(query, number)
        order = np.empty_like(places := columns.pop("place"))
        order[places] = np.arange(len(places))
        by_id = {name: column[order] for name, column in columns.items()}
        yield WordBlock(number, ids, tokens, bool(matching.spellings), **by_id)
