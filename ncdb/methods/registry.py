"""The shipped methods, and which of them holds for a model and a language."""

import logging
from collections.abc import Collection

from ncdb.encode.models import DEFAULT_MODEL
from ncdb.errors import NcdbError
from ncdb.methods.base import Method
from ncdb.methods.english import BlendMethod, EnglishReader
from ncdb.methods.paper import PaperMethod, PaperReader
from ncdb.methods.weights import read_weights

log = logging.getLogger(__name__)

METHODS = ("fitted", "unfitted", "paper")
DEFAULT_METHOD = METHODS[0]
MULTILINGUAL_MODEL = "google-bert/bert-base-multilingual-cased"


def choose_method(name: str, model: str | None, language: str, device: str) -> Method:
    """Nothing is loaded until there is something to read."""
    if name not in METHODS:
        raise NcdbError(f'There is no method "{name}". The methods are {", ".join(METHODS)}.')
    is_known_language = language == read_weights().language
    if name != "paper" and is_known_language and model is None:
        return BlendMethod(name, EnglishReader(device))
    model = model or (DEFAULT_MODEL if is_known_language else MULTILINGUAL_MODEL)
    if name != "paper":
        log.warning(
            "The %s method holds only for English and its own two models. Using the paper's setting with %s: "
            "these scores are cosines, not ratings from 0 to 5.",
            name,
            model,
        )
    return PaperMethod(PaperReader(model, device))


def methods_for_runs(language: str, device: str) -> list[Method]:
    """What `ncdb methods` adds to a run, the default first. A run has `paper` from its own grid."""
    is_known_language = language == read_weights().language
    return [BlendMethod(name, EnglishReader(device)) for name in read_weights().blends if is_known_language]


def fitted_on(name: str) -> Collection[str]:
    """`Method.fitted_on` of the shipped method with this name, if there is one."""
    return choose_method(name, None, read_weights().language, "cpu").fitted_on if name in METHODS else ()
