"""Run SQL on the warehouse, the DuckDB file in which ncdb stores its work. A query can't change it.

  ncdb query relations                         List the tables and views.
  ncdb query sql/ablation.sql
  ncdb query "select * from runs" --format csv
  ncdb query sql/sentences.sql --param compound="flea market" --out sentences.xlsx

ncdb comes with ready queries, which work in any folder. Name one as sql/ablation.sql, or just as
ablation. They report on one run (a stored sample of a corpus with its scores) and one rating set
(a stored file of ratings). SQL can also call the vector functions pool, cosine and span_cosines.
"""

import argparse

from ncdb.api.query import query, streamed_query
from ncdb.cli.flags import add_flags_of
from ncdb.cli.output import add_output_options, write_result


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="?",
        default="-",
        help="Give SQL, a .sql file or the name of a ready query. The default, -, reads standard input.",
    )
    add_flags_of(parser, query)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    with streamed_query(args.query, args.param, args.db, args.run, args.rating_set) as rows:
        if rows is not None:
            write_result(rows, args.format, args.out)
