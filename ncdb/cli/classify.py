"""Train and test classifiers that tell compositional compounds from others by their word vectors.

  ncdb classify                                          Table 1, on five seeds and two splits
  ncdb classify --unchecked                              take the rule's word for the candidates
  ncdb classify --model "predict([c,m,h])" --seeds 1
  ncdb classify --save model.safetensors                 train one model on all the labels
  ncdb classify --load model.safetensors --compounds new.tsv

Store labels with `ncdb label` and vectors with `ncdb vectors` first. As in the paper, a candidate counts only
once a person has checked it. Results stay in the view classifier_results. Running a model again replaces its
results, and new labels or vectors replace those of all models.
"""

import argparse
from pathlib import Path
from typing import Annotated

import pyarrow as pa

from ncdb.api.keywords import input_parameters
from ncdb.cli.flags import DB, add_flags, inputs_from, keyword
from ncdb.cli.output import add_output_options, is_for_people, write_result
from ncdb.errors import NcdbError
from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.options import LanguageOptions, TextOptions
from ncdb.labels.classify.experiment import make_splits, read_dataset, run_experiment, store_experiment
from ncdb.labels.classify.models import BEST, MODELS
from ncdb.labels.classify.saved import predict_compounds, read_model, train_and_save
from ncdb.labels.lexicon.label_files import read_compound_file
from ncdb.options import Option, whole_number
from ncdb.warehouse import Warehouse

MAX_SEEDS = 100
_MEASURES = ("f1_noncompositional", "f1_compositional", "accuracy", "auc", "tuned_f1_noncompositional")
_SEEDS = keyword("seeds", Annotated[int, Option("how many", "N", parse=whole_number(1))], 5)
_SEED = keyword("seed", Annotated[int, Option("the first seed", "N", parse=whole_number(0, 10**9 - 1))], 0)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--label-set", metavar="NAME", help="default: the latest")
    parser.add_argument("--vector-set", metavar="NAME", help="default: the one that covers most compounds")
    parser.add_argument(
        "--model",
        choices=MODELS,
        action="append",
        metavar="NAME",
        help=f"one of {', '.join(MODELS)}; may be repeated (default: all, or {BEST} with --save)",
    )
    add_flags(parser, _SEEDS, _SEED)
    candidates = parser.add_mutually_exclusive_group()
    candidates.add_argument(
        "--unchecked", action="store_true", help="count candidates without a verdict as non-compositional"
    )
    candidates.add_argument("--checked-only", action="store_true", help="leave them out (the default)")
    files = parser.add_mutually_exclusive_group()
    files.add_argument("--save", type=Path, metavar="FILE", help="train one model on all labels, and save it")
    files.add_argument("--load", type=Path, metavar="FILE", help="classify --compounds with a saved model")
    parser.add_argument(
        "--compounds", type=Path, metavar="FILE", help="a table of compound, modifier and head"
    )
    add_flags(parser, *input_parameters(TextOptions, LanguageOptions))
    add_output_options(parser)
    add_flags(parser, DB)


def run(args: argparse.Namespace) -> None:
    if bool(args.load) != bool(args.compounds):
        raise NcdbError("--load and --compounds go together: the saved model, and the compounds to classify.")
    if args.load:
        _predict(args)
    elif args.save:
        _save(args)
    else:
        _evaluate(args)


def _evaluate(args: argparse.Namespace) -> None:
    if args.seeds > MAX_SEEDS:
        raise NcdbError(f"--seeds {args.seeds} is over the limit of {MAX_SEEDS}.")
    with Warehouse.open(args.db) as warehouse:
        dataset = read_dataset(warehouse, args.label_set, args.vector_set, unchecked=args.unchecked)
        splits = make_splits(warehouse, dataset, range(args.seed, args.seed + args.seeds))
    predictions = run_experiment(dataset, splits, args.model or MODELS)
    with updating(args.db) as warehouse:
        summary = store_experiment(warehouse, dataset, splits, predictions)
    write_result(_format_means(summary) if is_for_people(args) else summary, args.format, args.out)


def _format_means(summary: pa.Table) -> pa.Table:
    def cell(mean: float | None, std: float | None) -> str:
        return " ± ".join(f"{number:.3f}" for number in (mean, std) if number is not None)

    rows = summary.to_pylist()
    cells = {name: [cell(row[name], row[f"{name}_std"]) for row in rows] for name in _MEASURES}
    return pa.table({**summary.select(["labels", "split", "model"]).to_pydict(), **cells})


def _save(args: argparse.Namespace) -> None:
    name, *others = args.model or [BEST]
    if others:
        raise NcdbError("--save keeps one model. Give --model once.")
    if args.save.suffix != ".safetensors":
        raise NcdbError(f"--save {args.save}: end the name with .safetensors.")
    with Warehouse.open(args.db) as warehouse:
        dataset = read_dataset(warehouse, args.label_set, args.vector_set, unchecked=args.unchecked)
        train_and_save(warehouse, dataset, name, args.seed, args.save)


def _predict(args: argparse.Namespace) -> None:
    metadata, parameters = read_model(args.load)
    compounds = read_compound_file(args.compounds, inputs_from(args))
    vector_set = args.vector_set or metadata.vector_set
    with Warehouse.open(args.db) as warehouse:
        predictions = predict_compounds(warehouse, metadata, parameters, vector_set, compounds)
    write_result(predictions, args.format, args.out)
