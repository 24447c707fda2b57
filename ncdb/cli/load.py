"""Find the compounds in a corpus, encode a sample of their sentences, and score every setting.

  ncdb load --ratings ratings.tsv --corpus sentences.tsv.gz
  ncdb load --ratings list.txt --corpus news/ --model xlm-roberta-base --layers 0-1 --run news

Run the same command again to resume it, to raise --max-sequences, or after correcting the ratings:
no sentence is encoded twice.
"""

import argparse

from ncdb.api.load import load, parse_layers
from ncdb.cli import input_options
from ncdb.cli.options import add_db_option, add_device_option, as_argument_type, visible_name
from ncdb.encode.models import DEFAULT_MODEL, PRECISIONS


def configure(parser: argparse.ArgumentParser) -> None:
    input_options.add_ratings_option(parser, "compounds, with or without ratings; several files combine")
    input_options.add_column_option(parser)
    parser.add_argument("--run", type=visible_name, metavar="NAME", help="default: after the model")
    parser.add_argument("--rating-set", type=visible_name, metavar="NAME", help="default: after the file")
    add_db_option(parser)
    input_options.add_group_option(parser)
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
        "--revision",
        metavar="NAME",
        help="a branch, tag or commit (default: the warehouse's, or the cache's)",
    )
    model.add_argument(
        "--layers",
        type=as_argument_type(parse_layers),
        metavar="FIRST-LAST",
        help="0 is the embeddings (default: all)",
    )
    model.add_argument("--precision", choices=PRECISIONS, default="float32", help="default: %(default)s")
    add_device_option(model)
    model.add_argument("--scheduler", metavar="ADDRESS", help="scan and encode on this Dask cluster")
    model.add_argument("--round-vectors", action="store_true", help="store about 16 bits a number, not 32")
    vectors = model.add_mutually_exclusive_group()
    vectors.add_argument("--drop-vectors", action="store_true", help="keep only the scores")
    vectors.add_argument(
        "--keep-vectors", action="store_true", help="encode again for a run that dropped its vectors"
    )


def run(args: argparse.Namespace) -> None:
    load(**input_options.keywords_from(args))
