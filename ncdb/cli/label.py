"""Label compounds from a wordnet, have a person check the candidates, or import your own labels.

  ncdb label --compounds compounds.tsv                   English ones, by NLTK's WordNet
  ncdb label --compounds komposita.tsv --lexicon wn-wikt-deu.tab --list
  ncdb label --export candidates.xlsx                    then fill in its column "verdict"
  ncdb label --verdicts candidates.xlsx
  ncdb label --labels mine.tsv
  ncdb label --min-frequency 500 --corpus corpus/

A compound is compositional if a synset of its head is an ancestor of one of its own, and else a candidate for
non-compositional. A verdict outranks an imported label, which outranks the rule. Prints the set's counts.
"""

import argparse
import logging
from pathlib import Path

from ncdb.api.keywords import input_parameters
from ncdb.api.removal import remove_set
from ncdb.api.text import open_corpus
from ncdb.cli.flags import DB, OPTIONAL_CORPUS, add_flags, as_argument_type, inputs_from, is_removing
from ncdb.cli.output import add_output_options, write_result
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.options import CorpusOptions, TableOptions
from ncdb.labels.classify.vector_sets import find_vector_set
from ncdb.labels.lexicon import label_sets
from ncdb.labels.lexicon.frequencies import PAPER_FLOOR, count_words
from ncdb.labels.lexicon.label_files import read_verdicts
from ncdb.labels.lexicon.sources import WORDNET
from ncdb.options import whole_number
from ncdb.warehouse import Warehouse

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="of the label set (default: that of the file, or else the latest set)")
    parser.add_argument(
        "--remove",
        metavar="NAME",
        help="delete a label set, with its verdicts and the classifiers' results on it",
    )
    rule = parser.add_argument_group("labelling")
    files = rule.add_mutually_exclusive_group()
    files.add_argument(
        "--compounds", type=Path, metavar="FILE", help="a table of compound, modifier and head"
    )
    files.add_argument("--labels", type=Path, metavar="FILE", help="import a table that has a label too")
    rule.add_argument(
        "--lexicon",
        metavar="PATH",
        help=f"{WORDNET} (the default, for English), a wordnet's .tab or WN-LMF file, or GermaNet's folder",
    )
    check = parser.add_argument_group("checking the candidates")
    check.add_argument(
        "--export", type=Path, metavar="FILE", help="write the unchecked ones to an .xlsx sheet"
    )
    check.add_argument("--vector-set", metavar="NAME", help="the vectors that help to order the sheet")
    check.add_argument("--verdicts", type=Path, metavar="FILE", help="import the filled sheet")
    floor = parser.add_argument_group("frequency floor")
    floor.add_argument(
        "--min-frequency",
        type=as_argument_type(whole_number(0, 10**15)),
        metavar="N",
        help=f"all three words must occur over N times (default with counts: {PAPER_FLOOR}; 0 lifts it)",
    )
    floor.add_argument(
        "--frequencies", type=Path, metavar="FILE", help="a table of word and frequency, not --corpus"
    )
    add_flags(parser, OPTIONAL_CORPUS, *input_parameters(CorpusOptions, TableOptions, without=["group_by"]))
    parser.add_argument("--list", action="store_true", help="print every compound, not the counts")
    add_output_options(parser)
    add_flags(parser, DB)


def run(args: argparse.Namespace) -> None:
    if args.remove is not None and is_removing(args, args.compounds or args.labels or args.verdicts):
        remove_set(args.db, "label_set", args.remove)
        return
    if args.export and args.export.suffix.lower() != ".xlsx":
        raise NcdbError(f"--export {args.export}: end the name with .xlsx. A spreadsheet can save it as CSV.")
    if args.export and args.export.exists():
        raise NcdbError(f"{args.export} exists, and may hold verdicts. Name a new file, or delete it first.")
    if args.corpus and args.frequencies:
        raise NcdbError("Give counts with --corpus or with --frequencies, not both.")
    name, inputs, counted_in = args.name, inputs_from(args), args.frequencies
    if args.corpus:
        counted_in, inputs = open_corpus(args.corpus, vars(inputs) | {"language": args.language})
    if args.compounds or args.lexicon or args.labels:
        new = label_sets.read_new_labels(name, args.compounds, args.labels, args.lexicon, inputs)
        name = new.label_set
        with updating(args.db) as warehouse:
            label_sets.store_labels(warehouse, new)
    verdicts, exported_from = read_verdicts(args.verdicts, args.encoding) if args.verdicts else ([], None)
    with Warehouse.open(args.db) as warehouse:
        name = label_sets.find_label_set(warehouse, (name or exported_from) if verdicts else name)
        words = label_sets.list_words(warehouse, name) if counted_in else []
    if verdicts:
        with updating(args.db) as warehouse:
            label_sets.import_verdicts(warehouse, name, verdicts, args.verdicts)
    if counted_in or args.min_frequency is not None:
        counts = count_words(name, words, counted_in, args.encoding) if counted_in else {}
        floor = PAPER_FLOOR if args.min_frequency is None else args.min_frequency
        with updating(args.db) as warehouse:
            label_sets.set_frequency_floor(warehouse, name, floor, counts)
    _print_results(name, args)


def _print_results(name: str, args: argparse.Namespace) -> None:
    with Warehouse.open(args.db) as warehouse:
        if args.export:
            sheet = label_sets.candidate_sheet(
                warehouse, name, find_vector_set(warehouse, args.vector_set, name)
            )
            write_result(sheet, "xlsx", args.export)
            log.info(
                f'Wrote {len(sheet):,} candidates to {args.export}. In the column "verdict" write '
                f"c (compositional) or nc (non-compositional), then run: ncdb label --verdicts {args.export}"
            )
        result = label_sets.list_labels(warehouse, name, counts_only=not args.list)
    write_result(result, args.format, args.out)
