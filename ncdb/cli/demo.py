"""Try ncdb on a bundled sample: search for the best way to use BERT's layers, and write a report.

  ncdb demo

The sample has 40 compounds with model-labelled ratings, and 480 model-written sentences, so its
figures are only a demonstration. The first call downloads bert-base-uncased (440 MB). The results
stay in the warehouse, ncdb's DuckDB file, where `ncdb query` and `ncdb methods` can use them.
"""

import argparse
from dataclasses import replace

from ncdb.api.demo import demo_request
from ncdb.api.load import load, run_load
from ncdb.api.report import report
from ncdb.cli.flags import add_flags_of
from ncdb.cli.output import write_result
from ncdb.grid.load.summary import summarise
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

_VALUES_SHOWN = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, report, "out")
    add_flags_of(parser, load, "device", "db")


def run(args: argparse.Namespace) -> None:
    outcome = run_load(replace(demo_request(args.db), device=args.device))
    with Warehouse.open(args.db, outcome.run, patiently=True) as warehouse:
        print(*summarise(warehouse, outcome), sep="\n")
        ablation = warehouse.table(read_sql("ablation"))
    print(
        "\nA setting is one way to use BERT's layers, and the report explains its parameters. "
        "Each row below changes one parameter of the best setting. Only the smallest losses are shown, and "
        "`ncdb query sql/ablation.sql` has them all.\n"
    )
    parameters = ablation["parameter"].to_pylist()
    write_result(
        ablation.filter([row - parameters.index(name) < _VALUES_SHOWN for row, name in enumerate(parameters)])
    )
    page = report(db=args.db, out=args.out, run=outcome.run)
    print(
        "\nThe sentences are model-written and the ratings model-labelled. "
        f"The report is at {page.resolve().as_uri()}"
    )
