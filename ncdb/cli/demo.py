"""Load a bundled sample with BERT, show its ablation, and write its report.

  ncdb demo

The sample's 480 sentences are model-written and its 40 compounds model-labelled. The first run
downloads bert-base-uncased (440 MB).
"""

import argparse
import inspect

from ncdb.api.demo import demo_request
from ncdb.api.load import load, run_load
from ncdb.api.report import report
from ncdb.cli.flags import DB, add_flags
from ncdb.cli.output import write_result
from ncdb.grid.load.summary import summarise
from ncdb.grid.load.workers import LocalWorkers
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

_VALUES_SHOWN = 3


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags(
        parser, inspect.signature(report).parameters["out"], inspect.signature(load).parameters["device"], DB
    )


def run(args: argparse.Namespace) -> None:
    outcome = run_load(demo_request(args.db), LocalWorkers(args.device))
    with Warehouse.open(args.db, outcome.run, patiently=True) as warehouse:
        print(*summarise(warehouse, outcome), sep="\n")
        ablation = warehouse.table(read_sql("ablation"))
    print("\nThe ablation's best values for each parameter; `ncdb query sql/ablation.sql` shows all:\n")
    parameters = ablation["parameter"].to_pylist()
    write_result(
        ablation.filter([row - parameters.index(name) < _VALUES_SHOWN for row, name in enumerate(parameters)])
    )
    page = report(db=args.db, out=args.out, run=outcome.run)
    print(f"\nThe report, on model-written sentences and model-labelled ratings: {page.resolve().as_uri()}")
