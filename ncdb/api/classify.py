"""`ncdb.classify`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.keywords import Db, home_expanded, public
from ncdb.api.text import provisional_inputs
from ncdb.errors import NcdbError, UsageError
from ncdb.evaluation.leaderboards import updating
from ncdb.inputs.options import LanguageOptions, TextOptions
from ncdb.inputs.sources import Place, Source, as_compound_list, several
from ncdb.labels.classify.experiment import make_splits, read_dataset, run_experiment, store_experiment
from ncdb.labels.classify.models import BASELINE, BEST, MODELS
from ncdb.labels.classify.saved import find_its_vectors, predict_compounds, read_model, train_and_save
from ncdb.labels.lexicon.label_files import read_compound_file
from ncdb.options import Option, whole_number
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH

MAX_SEEDS = 100
_MODELS = (
    f"Train only these models, and the baseline {BASELINE}. Choose from {', '.join(MODELS)}. "
    f"Put a name with brackets in quotes. The default is all of them, or {BEST} with --save."
)


def _model_names(given: str | Iterable[str]) -> list[str]:
    """Return the models' full names. The part before the bracket is enough if only one model has it."""
    names = []
    for name in several(given):
        found = [model for model in MODELS if name in (model, model.partition("(")[0])]
        if len(found) != 1:
            problem = "stands for several models" if found else "is not a model"
            choices = ", ".join(f'"{model}"' for model in found or MODELS)
            raise NcdbError(f"{name!r} {problem}. Write one of {choices}.")
        names += found
    return list(dict.fromkeys(names))


@public(TextOptions, LanguageOptions)
def classify(
    *,
    db: Db = DEFAULT_PATH,
    label_set: Annotated[str | None, Option("Use this label set. The default is the latest.", "NAME")] = None,
    vector_set: Annotated[
        str | None,
        Option("Use this vector set. The default is the one that covers the most compounds.", "NAME"),
    ] = None,
    model: Annotated[
        str | Iterable[str], Option(_MODELS, "NAME", parse=_model_names, is_repeatable=True)
    ] = (),
    seeds: Annotated[
        int, Option("Repeat the training with N seeds.", "N", parse=whole_number(1, MAX_SEEDS))
    ] = 5,
    seed: Annotated[int, Option("Start from this seed.", "N", parse=whole_number(0, 10**9 - 1))] = 0,
    unchecked: Annotated[
        bool, Option("Count the candidates that have no verdict as non-compositional.")
    ] = False,
    checked_only: Annotated[
        bool, Option("Leave out the candidates that have no verdict, as is the default.")
    ] = False,
    save: Annotated[
        Place | None,
        Option(
            "Train one model on all the labels, and save it to this .safetensors file.",
            "FILE",
            parse=home_expanded,
        ),
    ] = None,
    load: Annotated[
        Place | None,
        Option(
            "Classify the compounds of --compounds with the model in this file.", "FILE", parse=home_expanded
        ),
    ] = None,
    compounds: Annotated[
        Source | Iterable[str] | None,
        Option("Name the compounds for --load: a list, or a table of compound, modifier and head.", "FILE"),
    ] = None,
    **options: Any,
) -> pa.Table:
    """Train and test classifiers on the stored labels and vectors, and return each model's mean figures.

        ncdb.classify(model="predict([c,m,h])", seeds=1)
        ncdb.classify(save="model.safetensors")
        ncdb.classify(load="model.safetensors", compounds="new.tsv")

    With `save`, the result is one row about the saved model. With `load`, it is a prediction for each of
    `compounds`, which is a file, a data frame or a list. `ncdb classify --help` describes the keywords.
    """
    if unchecked and checked_only:
        raise UsageError("Give either --unchecked or --checked-only.")
    if save and load:
        raise UsageError("Give either --save or --load.")
    if (load is None) != (compounds is None):
        raise NcdbError(
            "--load and --compounds go together. "
            "Name the saved model with --load, and the compounds to classify with --compounds."
        )
    if load and compounds is not None:
        metadata, parameters = read_model(Path(load))
        listed = read_compound_file(as_compound_list(compounds), provisional_inputs(options))
        with Warehouse.open(db) as warehouse:
            vector_set = vector_set or find_its_vectors(warehouse, metadata) or metadata.vector_set
            return predict_compounds(warehouse, metadata, parameters, vector_set, listed)

    names = several(model)
    if save and len(names) > 1:
        raise NcdbError("--save keeps one model. Give --model once.")
    if save and Path(save).suffix != ".safetensors":
        raise NcdbError(f"--save {save}: end the name with .safetensors.")
    with Warehouse.open(db) as warehouse:
        dataset = read_dataset(warehouse, label_set, vector_set, unchecked=unchecked)
        if save:
            name = names[0] if names else BEST
            train_and_save(warehouse, dataset, name, seed, Path(save))
            threshold = read_model(Path(save))[0].threshold
            return pa.table({"model": [name], "file": [str(save)], "threshold": [threshold]})
        splits = make_splits(warehouse, dataset, range(seed, seed + seeds))
    predictions = run_experiment(dataset, splits, names or MODELS)
    with updating(db) as warehouse:
        return store_experiment(warehouse, dataset, splits, predictions)
