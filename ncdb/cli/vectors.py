"""Store static word vectors: GloVe, word2vec or fastText text, or word2vec binary, compressed or not.

  ncdb vectors glove.6B.300d.txt
  ncdb vectors cc.de.300.vec.gz --name fasttext --only-needed
  ncdb vectors GoogleNews-vectors-negative300.bin.gz --compounds compounds.tsv

Storing under a name that exists replaces that set. The views static_scores and static_correlations then give
cos(c,h), cos(c,m) and cos(c,m+h) for every rated or labelled compound.
"""

import argparse
import logging
from pathlib import Path

from ncdb.api.keywords import input_parameters
from ncdb.api.removal import remove_set
from ncdb.cli.flags import (
    DB,
    add_flags,
    as_argument_type,
    is_removing,
)
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.options import TextOptions
from ncdb.inputs.text import plain_name
from ncdb.inputs.word_vectors import VectorFile
from ncdb.labels.classify.vector_sets import listed_words, store_vectors
from ncdb.labels.lexicon.label_files import read_compound_file
from ncdb.languages import language_code
from ncdb.warehouse import Warehouse

log = logging.getLogger(__name__)

_MAX_NAMED = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="the vectors")
    parser.add_argument(
        "--remove", metavar="NAME", help="delete a vector set, and the classifiers' results on it"
    )
    parser.add_argument("--name", help="of the vector set (default: the file's name without its ending)")
    parser.add_argument(
        "--only-needed", action="store_true", help="keep only the words of rated and labelled compounds"
    )
    parser.add_argument(
        "--compounds", type=Path, metavar="FILE", help="like --only-needed, and keep this list's words too"
    )
    parser.add_argument(
        "--language",
        type=as_argument_type(language_code),
        metavar="CODE",
        help="of words marked as in /c/en/market",
    )
    add_flags(parser, *input_parameters(TextOptions))
    add_flags(parser, DB)


def run(args: argparse.Namespace) -> None:
    if is_removing(args, args.file):
        remove_set(args.db, "vector_set", args.remove)
        return
    file = VectorFile(args.file, args.encoding, args.language)
    name = args.name or plain_name(file.path).stem
    compounds = read_compound_file(args.compounds, args.encoding) if args.compounds else ()
    with updating(args.db) as warehouse:
        words = listed_words(warehouse)
        words |= {word for item in compounds for word in (item.name, item.modifier, item.head)}
        if args.only_needed and not words:
            raise NcdbError(
                "--only-needed: the warehouse lists no compounds yet. "
                "Run `ncdb label` or `ncdb ratings` first, or give --compounds FILE."
            )
        n_stored = store_vectors(warehouse, name, file, words if args.only_needed or compounds else None)
        missing = _missing_words(warehouse, name, words)
    log.info(f'Stored {n_stored:,} of {file.n_words:,} words, of {file.dimensions} dimensions, as "{name}".')
    if missing:
        named = ", ".join(missing[:_MAX_NAMED]) + (", …" if len(missing) > _MAX_NAMED else "")
        log.warning(f"{len(missing):,} of the {len(words):,} needed words have no vector: {named}")
        if len(missing) > 0.9 * len(words):
            log.warning(file.spelling_hint)
        log.warning("`ncdb query missing_vectors.sql` lists those of rated and labelled compounds.")


def _missing_words(warehouse: Warehouse, name: str, words: set[str]) -> list[str]:
    rows = warehouse.execute(
        """
        select word from unnest(?::varchar[]) as needed (word)
        where word_key(word) not in (select word_key(word) from word_vectors where vector_set = ?)
        order by word
        """,
        list(words),
        name,
    )
    return [word for (word,) in rows.fetchall()]
