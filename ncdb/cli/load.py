"""Find the compounds in a corpus, encode a sample of their sentences, and score every setting.

  ncdb load --ratings ratings.tsv --corpus sentences.tsv.gz
  ncdb load --ratings list.txt --corpus news/ --model xlm-roberta-base --layers 0-1 --run news

Run the same command again to resume it, to raise --max-sequences, or after correcting the ratings:
no sentence is encoded twice.
"""

import argparse
import re
from contextlib import nullcontext
from pathlib import Path

from ncdb.api.inputs import InputOptions
from ncdb.cli import input_options
from ncdb.cli.options import add_db_option, add_device_option, visible_name
from ncdb.encode.models import DEFAULT_MODEL, PRECISIONS
from ncdb.errors import NcdbError
from ncdb.inputs.ratings import read_ratings
from ncdb.study.load.cluster import connect_cluster
from ncdb.study.load.pipeline import LoadRequest, load
from ncdb.study.load.summary import summarise
from ncdb.study.load.workers import LocalWorkers
from ncdb.warehouse.connection import connect_patiently


def _layers(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", text)
    if not match or int(match[1]) > int(match[2] or match[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a layer or a rising range of layers, such as 0-12")
    return int(match[1]), int(match[2] or match[1])


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ratings",
        type=Path,
        nargs="+",
        action="extend",
        required=True,
        metavar="FILE",
        help="compounds, with or without ratings; several files combine",
    )
    input_options.add_column_option(parser)
    parser.add_argument("--run", type=visible_name, metavar="NAME", help="default: after the model")
    parser.add_argument("--rating-set", type=visible_name, metavar="NAME", help="default: after the file")
    add_db_option(parser)
    parser.add_argument(
        "--group-by", metavar="COLUMN", help="sample within each value of a column, file or folder"
    )
    input_options.add_corpus_options(parser, required=False)
    input_options.add_matching_options(parser)
    input_options.add_sampling_options(parser)

    model = parser.add_argument_group("model")
    model.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        metavar="NAME",
        help="Hugging Face name or folder (default: %(default)s)",
    )
    model.add_argument(
        "--layers", type=_layers, metavar="FIRST-LAST", help="0 is the embeddings (default: all)"
    )
    model.add_argument("--precision", choices=PRECISIONS, default="float32", help="default: %(default)s")
    add_device_option(model)
    model.add_argument("--scheduler", metavar="ADDRESS", help="scan and encode on this Dask cluster")
    vectors = model.add_mutually_exclusive_group()
    vectors.add_argument(
        "--drop-vectors", dest="keep_vectors", action="store_const", const=False, help="keep only the scores"
    )
    vectors.add_argument(
        "--keep-vectors",
        action="store_const",
        const=True,
        help="encode again for a run that dropped its vectors",
    )


def run(args: argparse.Namespace) -> None:
    matching = InputOptions.among(vars(args)).matching
    has_corpus = bool({*map(_resolved, args.corpus or ())} - {*map(_resolved, args.ratings)})
    ratings = read_ratings(
        args.ratings,
        columns=input_options.columns_from(args),
        encoding=args.encoding,
        matching=matching,
        has_corpus=has_corpus,
    )
    if ratings.sentences and has_corpus:
        raise NcdbError("These ratings are per sentence, so they are their own corpus. Leave out --corpus.")
    if not ratings.sentences and not args.corpus:
        raise NcdbError("Say where to look for the compounds with --corpus PATH.")
    if ratings.sentences and args.group_by:
        raise NcdbError(
            "--group-by needs a corpus. The columns of rated sentences are in the view `sequences`."
        )
    request = LoadRequest(
        args.db,
        ratings,
        tuple(args.ratings),
        None if ratings.sentences else input_options.corpus_from(args),
        matching,
        InputOptions.among(vars(args)).sampling,
        model=args.model,
        layers=args.layers,
        precision=args.precision,
        run=args.run,
        rating_set=args.rating_set,
        keep_vectors=args.keep_vectors,
    )
    local = nullcontext(LocalWorkers(args.device))
    with connect_cluster(args.scheduler, args.device) if args.scheduler else local as workers:
        outcome = load(request, workers)
    with connect_patiently(args.db) as connection:
        print(*summarise(connection, outcome), sep="\n")


def _resolved(path: str | Path) -> Path:
    return Path(path).resolve()
