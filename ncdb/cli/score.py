"""Say how literal compounds are, from 0 (idiomatic) to 5 (literal).

  ncdb score "flea market" "health insurance"
  ncdb score "flea market" "health insurance" --corpus news/
  ncdb score --compounds my-list.txt --corpus news/ --format csv
  ncdb score "red flag" --corpus tweets.csv --per-sentence --out scored.csv
  ncdb score Frühstück Apfelsaft --corpus texte/ --language de --explain
  ncdb score "gold mine" "bus stop" --corpus coha.csv --group-by decade

It needs no ratings and no warehouse, and a compound's score does not depend on the rest of the list. Without
--corpus, the scores are from the words alone, which are taken to be English unless --language says otherwise.
"""

import argparse
import logging
import os
from pathlib import Path

import pyarrow as pa

from ncdb.api.score import stream_scores
from ncdb.cli.evidence import write_evidence
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.output import add_output_options, is_for_people, wants_page, write_result
from ncdb.errors import NcdbError, UsageError
from ncdb.inputs.listed import TypedCompound
from ncdb.inputs.records import TARGETS

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("compound", nargs="*", help='in quotes, as in "flea market"; Apfel+Saft sets a joint')
    add_flags_of(parser, stream_scores)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    if files := [text for text in args.compound if "." in text and Path(text[:200]).is_file()]:
        raise NcdbError(
            f"{files[0]} is a file. To score the compounds in it, write --compounds {files[0]}. "
            "If it is text to read, put --corpus before it."
        )
    # A corpus without its flag must not pass for a compound, since the others would be scored without it.
    if not args.corpus and len(args.compound) > 1 and (folders := [*filter(os.path.isdir, args.compound)]):
        raise UsageError(
            f"{folders[0]} is a folder. To read its text, put --corpus before it. "
            "If it is a compound, mark its joint, as in data+base."
        )
    args.explain |= wants_page(args)
    rows = call_with_flags(
        stream_scores, args, compounds=[*map(TypedCompound, args.compound), *(args.compounds or ())]
    )
    if is_for_people(args) and not args.per_sentence:
        scores = rows.read_all()
        log.info("Method: %s. Scale: %s.", scores["method"][0], scores["scale"][0])
        if args.explain:
            write_evidence(scores, args)
        else:
            write_result(_for_reading(scores), "table", args.out)
    else:
        write_result(rows, args.format, args.out)


def _for_reading(scores: pa.Table) -> pa.Table:
    """Each interval beside its score, to fit a terminal."""
    table = scores.select(
        [name for name in ("compound", "group_name", "n_sentences") if name in scores.column_names]
    )
    for target in TARGETS:
        columns = (scores[f"{target}_{part}"].to_pylist() for part in ("score", "low", "high"))
        cells = [
            "" if score is None else f"{score:.2f}" if low is None else f"{score:.2f} [{low:.2f}, {high:.2f}]"
            for score, low, high in zip(*columns, strict=True)
        ]
        table = table.append_column(f"{target}_score", pa.array(cells))
    if "group_name" in scores.column_names:
        for name in ("group_mean", "against", "difference", "p"):
            table = table.append_column(name, scores[name])
    is_clean = scores["warning"].null_count == len(scores)
    return table if is_clean else table.append_column("warning", scores["warning"])
