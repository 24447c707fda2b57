"""The methods that can be chosen by name."""

import os
from pathlib import Path

from ncdb.errors import NcdbError, UsageError
from ncdb.inputs.text import readable
from ncdb.methods.base import Method, MethodOptions
from ncdb.methods.multilingual.method import Multilingual
from ncdb.methods.multilingual.weights import read_weights
from ncdb.methods.paper import Paper

METHODS: dict[str, type[Method]] = {method.name: method for method in (Multilingual, Paper)}
DEFAULT_METHOD = Multilingual.name


def choose_method(name: str | os.PathLike[str] | None, options: MethodOptions) -> Method:
    """Return a method by its name, or from a file that `ncdb fit` wrote. A model alone means `paper`."""
    if name is None:
        name = DEFAULT_METHOD if options.model is None else Paper.name
    if is_method_file(name):
        method: Method = Multilingual(options, read_weights(Path(name)), name_of_file(Path(name)))
    elif name in METHODS:
        method = METHODS[str(name)](options)
    else:
        raise UsageError(
            f'There is no method "{name}". The methods are {", ".join(METHODS)}, '
            "and any .json file from `ncdb fit`."
        )
    if options.model is not None and not method.takes_model:
        models = " and ".join(method.models)
        reason = f"holds only for the models {models}" if models else "takes no model"
        raise NcdbError(
            f"The method {method.name} {reason}. "
            f"Leave out --model {options.model}, or use it with --method paper."
        )
    return method


def is_method_file(name: str | os.PathLike[str]) -> bool:
    return str(name).lower().endswith(".json")


def name_of_file(path: Path) -> str:
    """Name a method after its file's stem, unless that would pass for a registered method."""
    return readable(path.name if path.stem.lower() in METHODS else path.stem)
