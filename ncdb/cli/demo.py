"""Load a bundled sample with BERT, show its ablation, and write its report.

  ncdb demo

The sample's 480 sentences are model-written and its 40 compounds model-labelled. The first run
downloads bert-base-uncased (440 MB).
"""

import argparse
from pathlib import Path

from ncdb.cli.options import add_db_option, add_device_option
from ncdb.cli.output import write_result
from ncdb.grid.load.demo import demo_request
from ncdb.grid.load.pipeline import load
from ncdb.grid.load.summary import summarise
from ncdb.grid.load.workers import LocalWorkers
from ncdb.reporting.page import write_report
from ncdb.warehouse.connection import connect_patiently
from ncdb.warehouse.runs import select_run
from ncdb.warehouse.sql import fetch_table

_VALUES_SHOWN = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("reports"), metavar="FOLDER", help="default: reports"
    )
    add_device_option(parser)
    add_db_option(parser)


def run(args: argparse.Namespace) -> None:
    outcome = load(demo_request(args.db), LocalWorkers(args.device))
    with connect_patiently(args.db) as connection:
        select_run(connection, outcome.run)
        print(*summarise(connection, outcome), sep="\n")
        print("\nThe ablation's best values for each parameter; `ncdb query sql/ablation.sql` shows all:\n")
        ablation = fetch_table(connection, "ablation")
        parameters = ablation["parameter"].to_pylist()
        shown = [row - parameters.index(name) < _VALUES_SHOWN for row, name in enumerate(parameters)]
        write_result(ablation.filter(shown))
        page = write_report(connection, args.out)
    print(f"\nThe report, on model-written sentences and model-labelled ratings: {page.resolve().as_uri()}")
