"""The options of commands that read ratings or a corpus."""

import argparse
from pathlib import Path
from typing import Any

from ncdb.api.inputs import InputOptions
from ncdb.cli.options import as_argument_type, positive_integer
from ncdb.errors import NcdbError
from ncdb.inputs.corpus.files import Corpus
from ncdb.inputs.corpus.formats import FORMATS
from ncdb.inputs.options import Sampling
from ncdb.languages import language_code


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    if parser.get_default("encoding") is None:
        parser.add_argument(
            "--encoding",
            default="utf-8",
            metavar="NAME",
            help="of the text files, such as cp1252 (default: utf-8)",
        )


def add_column_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        type=_role_and_header,
        default=[],
        metavar="ROLE=NAME",
        help="which column has a role, as in compound_rating=mean; repeat it for each role",
    )


def add_corpus_options(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    add_encoding_option(parser)
    group = parser.add_argument_group("corpus")
    group.add_argument(
        "--corpus",
        nargs="+",
        action="extend",
        required=required,
        metavar="PATH",
        help="files, folders, archives or globs; plain, .gz, .bz2, .xz or .zst",
    )
    group.add_argument(
        "--corpus-format",
        choices=FORMATS,
        metavar="FORMAT",
        help="%(choices)s (default: by each file's ending and content; plain text is a sentence a line)",
    )
    group.add_argument("--corpus-encoding", metavar="NAME", help="if it is not that of --encoding")
    group.add_argument("--text-column", metavar="NAME", help="a table's column of sentences, or its number")
    group.add_argument(
        "--compound-column", metavar="NAME", help="the column that says which compound a row is for"
    )
    group.add_argument(
        "--split-cells", action="store_true", help="a table's cells are documents: split them into sentences"
    )
    group.add_argument(
        "--vertical-columns",
        metavar="LIST",
        help="as in word,tag,lemma (default: told from the first tokens)",
    )
    add_language_option(group, "for splitting prose, for plurals and for the order of words")


def add_language_option(parser: argparse._ActionsContainer, purpose: str) -> None:
    parser.add_argument(
        "--language", type=language, default="en", metavar="CODE", help=f"{purpose} (default: en)"
    )


def add_ratings_option(parser: argparse.ArgumentParser, summary: str) -> None:
    parser.add_argument(
        "--ratings", type=Path, nargs="+", action="extend", required=True, metavar="FILE", help=summary
    )


def add_group_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--group-by", metavar="COLUMN", help="sample within each value of a column, file or folder"
    )


def add_matching_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("matching")
    for flag, summary in {
        "--plurals": "match flea markets too",
        "--spellings": "match flea-market, flea_market and fleamarket too",
        "--lemmas": "match lemmas too, in an annotated corpus",
        "--lowercase": "give the model the sentences in lower case",
        "--head-first": "where a list has no head column, the first word is the head: disco voador",
    }.items():
        group.add_argument(flag, action="store_true", help=summary)


def add_sampling_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("sampling")
    group.add_argument(
        "--sample",
        choices=["hash", "first"],
        default=Sampling.sample,
        help="take sentences by a seeded hash of their text, or as they come (default: %(default)s)",
    )
    group.add_argument(
        "--seed", type=_seed, default=Sampling.seed, metavar="N", help="of the hash (default: 0)"
    )
    group.add_argument(
        "--max-sequences",
        type=positive_integer,
        default=Sampling.max_sequences,
        metavar="N",
        help="sentences for each compound (default: %(default)s)",
    )


def corpus_from(args: argparse.Namespace) -> Corpus:
    return InputOptions.among(vars(args)).corpus(args.corpus)


def keywords_from(args: argparse.Namespace, *left_out: str) -> dict[str, Any]:
    """The flags as the keywords of the command's public function."""
    keywords = {
        name: value for name, value in vars(args).items() if name not in ("command", "version", *left_out)
    }
    if keywords.pop("column", None) is not None:
        keywords["columns"] = columns_from(args)
    return keywords


def columns_from(args: argparse.Namespace) -> dict[str, str]:
    columns: dict[str, str] = {}
    for role, header in args.column:
        if columns.setdefault(role, header) != header:
            raise NcdbError(f"--column names two columns for {role}. Keep one.")
    return columns


def _role_and_header(text: str) -> tuple[str, str]:
    role, _, header = (part.strip() for part in text.partition("="))
    if not role or not header:
        raise argparse.ArgumentTypeError(f"{text!r} is not ROLE=NAME, as in compound_rating=mean")
    return role.lower().replace("-", "_"), header


language = as_argument_type(language_code)


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**63:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)
