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
from typing import Annotated

from ncdb.api.keywords import input_parameters
from ncdb.api.removal import remove_set
from ncdb.cli.flags import DB, add_flags, inputs_from, is_removing, keyword
from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.options import TextOptions
from ncdb.inputs.text import plain_name
from ncdb.inputs.word_vectors import VectorFile
from ncdb.labels.classify.vector_sets import store_vectors
from ncdb.labels.lexicon.label_files import read_compound_file
from ncdb.languages import language_code
from ncdb.options import Option

log = logging.getLogger(__name__)

_Language = Annotated[
    str | None, Option("of --compounds, and of words marked as in /c/en/market", "CODE", parse=language_code)
]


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
    add_flags(parser, keyword("language", _Language), *input_parameters(TextOptions), DB)


def run(args: argparse.Namespace) -> None:
    if is_removing(args, args.file):
        remove_set(args.db, "vector_set", args.remove)
        return
    file = VectorFile(args.file, args.encoding, args.language)
    name = args.name or plain_name(file.path).stem
    compounds = read_compound_file(args.compounds, inputs_from(args)) if args.compounds else ()
    with updating(args.db) as warehouse:
        notes = store_vectors(warehouse, name, file, compounds, only_needed=args.only_needed)
    log.info("\n".join(notes))
