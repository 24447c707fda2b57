"""Label compounds from a wordnet, have a person check the candidates, or import your own labels.

  ncdb label --compounds compounds.tsv                   by NLTK's WordNet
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
from ncdb.cli.flags import (
    DB,
    OPTIONAL_CORPUS,
    add_flags,
    as_argument_type,
    inputs_from,
    is_removing,
)
from ncdb.cli.output import add_output_options, write_result
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.corpus.files import Corpus, find_corpus
from ncdb.inputs.options import CorpusOptions, TableOptions
from ncdb.inputs.text import plain_name
from ncdb.labels.classify.vector_sets import find_vector_set
from ncdb.labels.lexicon import label_sets
from ncdb.labels.lexicon.frequencies import PAPER_FLOOR, count_in_corpus, read_frequencies
from ncdb.labels.lexicon.label_files import read_compound_file, read_labels, read_verdicts
from ncdb.labels.lexicon.sources import WORDNET, read_lexicon
from ncdb.options import whole_number
from ncdb.warehouse import Warehouse
from ncdb.warehouse.sql import read_sql

log = logging.getLogger(__name__)


_LISTING = "select * from labels where label_set = ? order by compound"
_COUNTS = "select * from label_counts where label_set = ?"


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
        help=f"{WORDNET} (the default), a multilingual wordnet's .tab file, WN-LMF, or GermaNet's folder",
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
    if args.export:
        _check_sheet_path(args.export)
    if args.corpus and args.frequencies:
        raise NcdbError("Give counts with --corpus or with --frequencies, not both.")
    corpus = find_corpus(args.corpus, inputs_from(args)) if args.corpus else None
    name = args.name
    if args.compounds or args.lexicon or args.labels:
        name = _label(args)
    if args.verdicts:
        verdicts, exported_from = read_verdicts(args.verdicts, args.encoding)
        with Warehouse.open(args.db) as warehouse:
            name = label_sets.find_label_set(warehouse, name or exported_from)
        with updating(args.db) as warehouse:
            label_sets.import_verdicts(warehouse, name, verdicts, str(args.verdicts))
    if corpus or args.frequencies or args.min_frequency is not None:
        _apply_floor(name, corpus, args)
    with Warehouse.open(args.db) as warehouse:
        name = label_sets.find_label_set(warehouse, name)
        if args.export:
            _export(warehouse, name, args)
        result = warehouse.table(_LISTING if args.list else _COUNTS, name)
    write_result(result, args.format, args.out)


def _label(args: argparse.Namespace) -> str:
    compounds = (
        read_compound_file(args.compounds, args.encoding, inputs_from(args).columns) if args.compounds else ()
    )
    labels = read_labels(args.labels, args.encoding, inputs_from(args).columns) if args.labels else []
    lexicon = read_lexicon(args.lexicon or WORDNET, args.encoding) if args.compounds or args.lexicon else None
    file = args.compounds or args.labels
    name: str | None = args.name or (plain_name(file).stem if file else None)
    compounds = compounds or tuple(label.compound for label in labels)
    if lexicon and lexicon.compounds and not compounds:
        compounds, name = lexicon.compounds, name or lexicon.name
    if not compounds or name is None:
        raise NcdbError("--lexicon needs compounds to label. Add --compounds FILE.")
    with updating(args.db) as warehouse:
        if lexicon:
            label_sets.apply_rule(warehouse, name, compounds, lexicon)
        if labels:
            label_sets.import_labels(warehouse, name, labels, str(args.labels))
    return name


def _apply_floor(name: str | None, corpus: Corpus | None, args: argparse.Namespace) -> None:
    with Warehouse.open(args.db) as warehouse:
        name = label_sets.find_label_set(warehouse, name)
        compounds = label_sets.read_compounds(warehouse, name)
    words = {word for compound in compounds for word in (compound.name, compound.modifier, compound.head)}
    counts = count_in_corpus(corpus, words) if corpus else None
    if args.frequencies:
        counts = read_frequencies(args.frequencies, args.encoding, words)
    if counts and not any(counts.values()):
        raise NcdbError(
            f'No word of "{name}" is in {args.frequencies or "the corpus"}. Is it the right language?'
        )
    floor = PAPER_FLOOR if args.min_frequency is None else args.min_frequency
    with updating(args.db) as warehouse:
        if counts:
            label_sets.store_frequencies(warehouse, name, counts)
        label_sets.set_frequency_floor(warehouse, name, floor)


def _check_sheet_path(path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        raise NcdbError(f"--export {path}: end the name with .xlsx. A spreadsheet can save it as CSV.")
    if path.exists():
        raise NcdbError(f"{path} exists, and may hold verdicts. Name a new file, or delete it first.")


def _export(warehouse: Warehouse, name: str, args: argparse.Namespace) -> None:
    vector_set = find_vector_set(warehouse, args.vector_set, name)
    sheet = warehouse.table(read_sql("labels/candidate_sheet"), label_set=name, vector_set=vector_set)
    write_result(sheet, "xlsx", args.export)
    log.info(
        f'Wrote {len(sheet):,} candidates to {args.export}. In the column "verdict" write '
        f"c (compositional) or nc (non-compositional), then run: ncdb label --verdicts {args.export}"
    )
