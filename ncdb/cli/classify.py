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
