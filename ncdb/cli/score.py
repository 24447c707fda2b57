"""Say how literal compounds are, from 0 (idiomatic) to 5 (literal).

  ncdb score "flea market" "health insurance"
  ncdb score "flea market" "health insurance" --corpus news/
  ncdb score --compounds my-list.txt --corpus news/ --format csv
  ncdb score "red flag" --corpus tweets.csv --per-sentence --out scored.csv
  ncdb score Frühstück Apfelsaft --corpus texte/ --language de --explain
  ncdb score "gold mine" "bus stop" --corpus coha.csv --group-by year --bin 10 --out change.pdf

--out also takes a name that ends in .html for a page, or in .pdf, .svg or .png for a chart.

The result has a score for each compound, for its head (market) and for its modifier (flea). With
--corpus, the scores come from the compound's uses in your text. Without it, they come from the
words alone, which are taken to be English unless --language says otherwise. No ratings are needed,
and a compound's score does not depend on the rest of the list.
"""

import argparse
import logging
import os
from pathlib import Path

import pyarrow as pa

from ncdb.api.outputs import needs_evidence, save, wants_figure
from ncdb.api.score import stream_scores
from ncdb.cli.evidence import write_evidence
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.output import add_output_options, is_for_people, write_result
from ncdb.errors import NcdbError, UsageError
from ncdb.evaluation.change import has_trend
from ncdb.inputs.listed import TypedCompound
from ncdb.inputs.records import TARGETS

log = logging.getLogger(__name__)

_N_LISTED = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "compound",
        nargs="*",
        help="Name the compounds, in quotes if they have spaces. To say where a one-word compound splits, "
        "write Apfel+Saft.",
    )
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
    args.explain |= needs_evidence(args)
    compounds = [*map(TypedCompound, args.compound), *(args.compounds or ())]
    rows = call_with_flags(stream_scores, args, compounds=compounds)
    if wants_figure(args):
        save(scores := rows.read_all(), args)
        # Beside a figure the table is printed, or its numbers would have to be computed again.
        rows, args.out = scores.to_reader(), None
    if is_for_people(args) and not args.per_sentence:
        scores = rows.read_all()
        log.info("Method: %s. Scale: %s.", scores["method"][0], scores["scale"][0])
        if args.explain:
            write_evidence(scores, args)
        else:
            write_result(_for_reading(scores), "table", args.out)
        if "trend" in scores.column_names and not args.out:
            _print_trends(scores)
    else:
        write_result(rows, args.format, args.out)


def _for_reading(scores: pa.Table) -> pa.Table:
    """Each interval beside its score, to fit a terminal."""
    table = scores.select(
        [name for name in ("compound", "group_name", "n_sentences") if name in scores.column_names]
    )
    for target in TARGETS:
        columns = (scores[f"{target}_{part}"].to_pylist() for part in ("score", "low", "high"))
        table = table.append_column(f"{target}_score", pa.array(map(_with_interval, *columns)))
    if "group_name" in scores.column_names:
        for name in ("group_mean", "against", "difference", "p"):
            table = table.append_column(name, scores[name])
    is_clean = scores["warning"].null_count == len(scores)
    return table if is_clean else table.append_column("warning", scores["warning"])


def _with_interval(value: float | None, low: float | None, high: float | None) -> str:
    return "" if value is None else f"{value:.2f}" if low is None else f"{value:.2f} [{low:.2f}, {high:.2f}]"


def _print_trends(scores: pa.Table) -> None:
    """List the compounds that changed most: all whose trend is significant, and the next few."""
    ranked = sorted({row["trend_rank"]: row for row in scores.to_pylist() if row["trend_rank"]}.items())
    listed = [
        {
            "compound": row["compound"],
            "trend": f"{row['trend']:+.2f}",
            "trend_beyond": _with_interval(row["trend_beyond"], row["trend_low"], row["trend_high"]),
            "trend_p": row["trend_p"],
            "significant": "yes" if has_trend(row) else "untested" if row["trend_p"] is None else "no",
        }
        for rank, row in ranked
        if rank <= _N_LISTED or has_trend(row)
    ]
    print("\nThe compounds that changed most, from their first group to their last:")
    write_result(pa.Table.from_pylist(listed))
