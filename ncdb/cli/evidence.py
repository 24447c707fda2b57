"""`--explain` and `--out FILE.html`, which `score` and `find` share."""

import argparse

import pyarrow as pa

from ncdb.cli.output import wants_page
from ncdb.drafts import replacing
from ncdb.methods.registry import DEFAULT_METHOD, METHODS


def add_method_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        metavar="NAME|FILE.json",
        default=DEFAULT_METHOD,
        help=f"{', '.join(METHODS)}, or a file from `ncdb fit` (default: %(default)s)",
    )
    parser.add_argument("--model", metavar="NAME", help="read this model, in the paper's setting")


def add_explain_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--explain",
        action="store_true",
        help="add each compound's most and least literal sentences, and what moved its score; "
        "--out FILE.html writes them as a page",
    )


def write_evidence(rows: pa.Table, args: argparse.Namespace) -> None:
    """As a page if one is wanted, or else as paragraphs."""
    from ncdb.reporting.evidence import paragraphs, write_page

    if wants_page(args):
        write_page(rows, args.language, args.out)
        return
    text = "\n\n".join(paragraphs(rows, args.language))
    if args.out:
        with replacing(args.out) as draft:
            draft.write_text(f"{text}\n", encoding="utf-8")
    else:
        print(text)
