"""Say how literal compounds are in your text, from 0 (idiomatic) to 5 (literal).

  ncdb score "flea market" "health insurance" --corpus news/
  ncdb score --compounds my-list.txt --corpus news/ --format csv
  ncdb score "red flag" --corpus tweets.csv --per-sentence --out scored.csv

It needs no ratings and no warehouse, and a compound's score does not depend on the rest of the list.
"""

import argparse
from pathlib import Path

import pyarrow as pa

from ncdb.api.inputs import InputOptions
from ncdb.cli import input_options
from ncdb.cli.options import add_device_option
from ncdb.cli.output import add_output_options, write_result
from ncdb.errors import NcdbError
from ncdb.methods.blend import TARGETS
from ncdb.methods.registry import METHODS, choose_method
from ncdb.study.scoring.job import ScoreJob


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("compound", nargs="*", help='in quotes, as in "flea market" or Apfel+Saft')
    parser.add_argument(
        "--compounds",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="a list or a table",
    )
    parser.add_argument(
        "--per-sentence", action="store_true", help="score each occurrence; a table gets one row for each row"
    )
    parser.add_argument("--calibrate", type=Path, metavar="FILE", help="give scores on these ratings' scale")
    input_options.add_column_option(parser)
    parser.add_argument(
        "--method",
        choices=METHODS,
        default=METHODS[0],
        help="weights fitted to public ratings (default), equal weights, or the paper's best setting",
    )
    parser.add_argument("--model", metavar="NAME", help="read this model, in the paper's setting")
    add_device_option(parser)
    add_output_options(parser)
    input_options.add_corpus_options(parser)
    input_options.add_matching_options(parser)
    input_options.add_sampling_options(parser)


def run(args: argparse.Namespace) -> None:
    corpus = input_options.corpus_from(args)
    if files := [text for text in args.compound if "." in text and Path(text[:200]).is_file()]:
        raise NcdbError(f"{files[0]} is a file. To score the compounds in it, write --compounds {files[0]}.")
    job = ScoreJob(
        args.compound,
        args.compounds,
        corpus,
        InputOptions.among(vars(args)).matching,
        InputOptions.among(vars(args)).sampling,
        choose_method(args.method, args.model, args.language, args.device),
        args.calibrate,
        input_options.columns_from(args),
    )
    if args.per_sentence:
        write_result(job.by_sentence(), args.format, args.out)
    elif args.format == "table" or not (args.format or args.out):
        write_result(_for_reading(job.by_compound()), "table", args.out)
    else:
        write_result(job.by_compound(), args.format, args.out)


def _for_reading(scores: pa.Table) -> pa.Table:
    """Each interval beside its score, to fit a terminal."""
    table = scores.select(["compound", "n_sentences"])
    for target in TARGETS:
        columns = (scores[f"{target}_{part}"].to_pylist() for part in ("score", "low", "high"))
        cells = [
            "" if score is None else f"{score:.2f}" if low is None else f"{score:.2f} [{low:.2f}, {high:.2f}]"
            for score, low, high in zip(*columns, strict=True)
        ]
        table = table.append_column(f"{target}_score", pa.array(cells))
    is_clean = scores["warning"].null_count == len(scores)
    return table if is_clean else table.append_column("warning", scores["warning"])
