"""The shipped methods, and which of them holds for a model and a language."""

import logging
import os
from collections.abc import Collection
from pathlib import Path

from ncdb.encode.models import DEFAULT_MODEL
from ncdb.errors import NcdbError, UsageError
from ncdb.inputs.text import readable
from ncdb.methods.base import Method
from ncdb.methods.english import BlendMethod, EnglishReader
from ncdb.methods.multilingual import weights as method_files
from ncdb.methods.multilingual.method import MultilingualMethod, MultilingualReader
from ncdb.methods.paper import PaperMethod, PaperReader
from ncdb.methods.weights import read_weights

log = logging.getLogger(__name__)

METHODS = ("multilingual", "fitted", "unfitted", "paper")
DEFAULT_METHOD = METHODS[0]
MULTILINGUAL_MODEL = "google-bert/bert-base-multilingual-cased"
"""For `paper`, outside English."""


def choose_method(name: str | os.PathLike[str], model: str | None, language: str, device: str) -> Method:
    """By its name or its file. No model is loaded until there is something to read."""
    if is_method_file(name):
        return _method_of_file(Path(name), model, language, device)
    if name not in METHODS:
        raise UsageError(
            f'There is no method "{name}". The methods are {", ".join(METHODS)}, '
            "and any .json file from `ncdb fit`."
        )
    is_english = language == read_weights().language
    if name == DEFAULT_METHOD and model is None:
        return default_method(language, device)
    if name != "paper" and is_english and model is None:
        return BlendMethod(str(name), EnglishReader(device))
    model = model or (DEFAULT_MODEL if is_english else MULTILINGUAL_MODEL)
    if name != "paper":
        log.warning(
            "The %s method holds only for %sits own two models. Using the paper's setting with %s: "
            "these scores are cosines, not ratings from 0 to 5.",
            *(name, "" if name == DEFAULT_METHOD else "English and ", model),
        )
    return PaperMethod(PaperReader(model, device))


def default_method(language: str, device: str) -> MultilingualMethod:
    reader = MultilingualReader(method_files.shipped_weights(), language, device)
    return MultilingualMethod(DEFAULT_METHOD, reader)


def methods_for_runs(language: str, device: str) -> list[Method]:
    """What `ncdb methods` adds to a run, the default first. A run has `paper` from its own grid."""
    english = read_weights().blends if language == read_weights().language else ()
    return [default_method(language, device), *(BlendMethod(name, EnglishReader(device)) for name in english)]


def fitted_on(name: str) -> Collection[str]:
    """`Method.fitted_on` of the shipped method with this name, if there is one."""
    return choose_method(name, None, read_weights().language, "cpu").fitted_on if name in METHODS else ()


def is_method_file(name: str | os.PathLike[str]) -> bool:
    return str(name).lower().endswith(".json")


def name_of_file(path: Path) -> str:
    """Its stem, unless that would pass for a shipped method."""
    return readable(path.name if path.stem.lower() in METHODS else path.stem)


def _method_of_file(path: Path, model: str | None, language: str, device: str) -> MultilingualMethod:
    weights, name = method_files.read_weights(path), name_of_file(path)
    if model is not None:
        raise NcdbError(
            f"{path} is tied to the models that it was fitted with, {' and '.join(weights.models)}, "
            f"and holds for no other model. Leave out --model {model}."
        )
    return MultilingualMethod(name, MultilingualReader(weights, language, device, prefix=f"{name}:"))
