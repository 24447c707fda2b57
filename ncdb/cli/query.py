"""Run SQL on the warehouse, read-only, with the vector functions.

  ncdb query sql/ablation.sql
  ncdb query "select * from runs" --format csv
  ncdb query sql/sentences.sql --param compound="flea market" --out sentences.xlsx

A name such as sql/ablation.sql also works outside the checkout: ncdb then runs its packaged copy. The
name alone, as in `ncdb query ablation`, does the same.
"""

import argparse

from ncdb.api.query import query, streamed_query
from ncdb.cli.flags import add_flags_of
from ncdb.cli.output import add_output_options, write_result


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="?", default="-", help="a .sql file, SQL, or - for standard input")
    add_flags_of(parser, query)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    with streamed_query(args.query, args.param, args.db, args.run, args.rating_set) as rows:
        if rows is not None:
            write_result(rows, args.format, args.out)
