"""The methods that can be chosen by name."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from ncdb.errors import NcdbError, UsageError
from ncdb.inputs.sources import Place
from ncdb.inputs.text import readable
from ncdb.methods.base import Method, MethodOptions
from ncdb.methods.chat.method import Chat
from ncdb.methods.multilingual.method import Multilingual
from ncdb.methods.multilingual.weights import read_weights
from ncdb.methods.paper import Paper

METHODS: dict[str, type[Method]] = {method.name: method for method in (Multilingual, Paper, Chat)}
DEFAULT_METHOD = Multilingual.name


def choose_method(name: Place | None, options: MethodOptions) -> Method:
    """Return a method by its name, or from a file of `fit` or `classify`. A model alone means `paper`."""
    if name is None:
        name = DEFAULT_METHOD if options.model is None else Paper.name
    return choose_methods([name], options)[0]


def choose_methods(
    names: Iterable[Place], options: MethodOptions, taken: Collection[str] = ()
) -> list[Method]:
    """Return these methods, and refuse an option that none reads. If `chat` is named, only it gets the model.

    A method from a file keeps the file's ending in its name if the stem is `taken`.
    """
    listed = list(dict.fromkeys(names))
    has_chat = Chat.name in listed
    if not has_chat and (options.server is not None or options.prompt is not None):
        raise UsageError("--server and --prompt are for the method chat. Add --method chat.")
    others = replace(options, model=None) if has_chat else options
    methods = [_named(name, options if name == Chat.name else others) for name in listed]
    if options.model is not None and not any(method.takes_model for method in methods):
        problem = "No method is named"
        if methods:
            models = " and ".join(methods[0].models)
            reason = f"works only with the models {models}" if models else "takes no model"
            problem = f"The method {methods[0].name} {reason}"
        raise NcdbError(
            f"{problem}. Leave out --model {options.model}, or use it with --method paper or chat."
        )
    used = set(taken)
    for name, method in zip(listed, methods, strict=True):
        if method.name in taken:
            method.name += Path(name).suffix.lower()
        if method.name in used:
            raise NcdbError(f'Two methods would be called "{method.name}". Rename the file of one.')
        used.add(method.name)
    return methods


def _named(name: Place, options: MethodOptions) -> Method:
    if is_method_file(name):
        return Multilingual(options, read_weights(Path(name)), name_of_file(Path(name)))
    if is_classifier_file(name):
        # Imported here, since it would slow the start of every command.
        from ncdb.methods.classifier import SavedClassifier

        return SavedClassifier(options, Path(name), name_of_file(Path(name)))
    if name not in METHODS:
        raise UsageError(
            f'There is no method "{name}". The methods are {", ".join(METHODS)}, '
            "any .json file from `ncdb fit`, and any .safetensors file from `ncdb classify --save`."
        )
    return METHODS[str(name)](options)


def is_method_file(name: Place) -> bool:
    return str(name).lower().endswith(".json")


def is_classifier_file(name: object) -> bool:
    return isinstance(name, str | Path) and str(name).lower().endswith(".safetensors")


def name_of_file(path: Path) -> str:
    """Name a method after its file's stem, unless that would pass for a registered method."""
    return readable(path.name if path.stem.lower() in METHODS else path.stem)
