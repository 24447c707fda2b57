"""Load a bundled sample with BERT, show its ablation, and write its report.

  ncdb demo

The sample's 480 sentences are model-written and its 40 compounds model-labelled. The first run
downloads bert-base-uncased (440 MB).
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
    print("\nThe ablation's best values for each parameter; `ncdb query sql/ablation.sql` shows all:\n")
    parameters = ablation["parameter"].to_pylist()
    write_result(
        ablation.filter([row - parameters.index(name) < _VALUES_SHOWN for row, name in enumerate(parameters)])
    )
    page = report(db=args.db, out=args.out, run=outcome.run)
    print(f"\nThe report, on model-written sentences and model-labelled ratings: {page.resolve().as_uri()}")
