"""Train and test classifiers that tell compositional compounds from others by their word vectors.

  ncdb classify                                    Test every model, as in Table 1 of Ma et al.
  ncdb classify --unchecked                        Get a first look before checking any candidate.
  ncdb classify --model kernel --seeds 1           Test one model quickly.
  ncdb classify --save model.safetensors           Train one model on all the labels.
  ncdb classify --load model.safetensors --compounds new.tsv

First store a label set with `ncdb label`, and a vector set with `ncdb vectors`. Both go into the
warehouse, ncdb's DuckDB file. A candidate is a compound that may be non-compositional, and counts
only once someone has given a verdict on it. In the models' names, c, m and h are the vectors of the
compound, its modifier and its head.

The results are kept in the view classifier_results. Training a model again replaces its results.
If the labels or the word vectors have changed, the results of the other models are dropped.
"""

import argparse

import pyarrow as pa

from ncdb.api.classify import classify
from ncdb.cli.flags import add_flags_of, call_with_flags
from ncdb.cli.output import add_output_options, is_for_people, write_result

_MEASURES = ("f1_noncompositional", "f1_compositional", "accuracy", "auc", "tuned_f1_noncompositional")


def configure(parser: argparse.ArgumentParser) -> None:
    add_flags_of(parser, classify)
    add_output_options(parser)


def run(args: argparse.Namespace) -> None:
    result = call_with_flags(classify, args)
    if not args.save:
        is_rounded = is_for_people(args) and not args.load
        write_result(_format_means(result) if is_rounded else result, args.format, args.out)


def _format_means(summary: pa.Table) -> pa.Table:
    def cell(mean: float | None, std: float | None) -> str:
        return " ± ".join(f"{number:.3f}" for number in (mean, std) if number is not None)

    rows = summary.to_pylist()
    cells = {name: [cell(row[name], row[f"{name}_std"]) for row in rows] for name in _MEASURES}
    table = pa.table({**summary.select(["labels", "split", "model"]).to_pydict(), **cells})
    return table.add_column(3, "published_f1", [[cell(row["published_f1"], None) for row in rows]])
