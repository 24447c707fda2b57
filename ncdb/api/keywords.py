"""The keywords that several public functions share, and the check of every keyword's value."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar

from ncdb.encode import DEVICES
from ncdb.errors import NcdbError
from ncdb.inputs.options import Inputs
from ncdb.inputs.sources import Place, Sources
from ncdb.options import Option, option_of

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def _address(given: Any) -> str:
    """Return the address itself, or that of the scheduler of a Dask client or cluster."""
    if not isinstance(address := getattr(getattr(given, "scheduler", None), "address", given), str):
        raise NcdbError("Give an address such as tcp://127.0.0.1:8786, or a Dask client or cluster.")
    return address


def visible_name(name: str) -> str:
    if not (name.strip() and name.isprintable()):
        raise NcdbError(f"{name!r} is not a name: it is blank or has control characters")
    return name


def home_expanded(path: Place) -> Path:
    return Path(path).expanduser()


Db = Annotated[
    Place,
    Option("Use this warehouse, the DuckDB file in which ncdb stores its work.", "FILE", parse=home_expanded),
]
Run = Annotated[
    str | None, Option("Use this run. The default is the latest one, and `ncdb runs` lists them all.", "NAME")
]
RatingSetName = Annotated[
    str | None, Option("Use this rating set. The default is the one that was loaded with the run.", "NAME")
]
NewRatingSetName = Annotated[
    str | None,
    Option("Name the rating set. By default, it is named after its file.", "NAME", parse=visible_name),
]
Mirror = Annotated[str, Option("Download from this base address.", "URL")]
Device = Annotated[
    str, Option("Choose where models run. With auto, ncdb uses a GPU if there is one.", choices=DEVICES)
]
Scheduler = Annotated[
    str | None,
    Option(
        "Send the work to the Dask cluster at this address, instead of this machine's cores.",
        "ADDRESS",
        parse=_address,
    ),
]
RatingFiles = Annotated[
    Sources,
    Option(
        "Read ratings of compounds or of sentences from these files, which are combined.",
        "FILE",
        is_repeatable=True,
    ),
]
FORMAT_HELP = "Choose the output format. By default, the ending of --out decides, or a table is printed."
CORPUS = Option(
    "Read the text in these files, folders, archives or quoted patterns such as 'news/*.txt'. "
    "Files may be compressed as .gz, .bz2, .xz or .zst.",
    "PATH",
    group="corpus",
    is_repeatable=True,
)


def input_parameters(
    *kinds: type | str, without: Collection[str] = (), **defaults: object
) -> list[inspect.Parameter]:
    """Return fields of `Inputs` as keywords, with any other defaults. Give their classes, or single names."""
    names = {kind for kind in kinds if isinstance(kind, str)}
    names |= {
        name for kind in kinds if not isinstance(kind, str) for name in inspect.signature(kind).parameters
    }
    defaults = {"language": None} | defaults
    # --bin only modifies --group-by.
    without = [*without, "bin"] if "group_by" in without else without
    return [
        parameter.replace(default=defaults.get(name, getattr(Inputs(), name)))
        for name, parameter in inspect.signature(Inputs).parameters.items()
        if name in names and name not in without
    ]


def checked(parameter: inspect.Parameter, value: Any) -> Any:
    option = option_of(parameter)
    return option.check(parameter.name, value) if option and value is not None else value


def _keywords_for(parameter: inspect.Parameter) -> list[inspect.Parameter]:
    """Return the parameter itself, or if it is a dataclass, those of its fields that are options."""
    if not is_dataclass(parameter.annotation):
        return [parameter]
    fields = inspect.signature(type(parameter.default)).parameters.values()
    return [field.replace(kind=field.KEYWORD_ONLY) for field in fields if option_of(field)]


def public(
    *kinds: type | str, without: Collection[str] = (), **defaults: Any
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """Make a function check each argument by its `Option`, and take `input_parameters` as its `**options`.

    A parameter whose type is a dataclass, such as `MethodOptions`, is built from keywords for its options.
    The command line reads its flags from the resulting signature.
    """

    def decorate(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        declared = inspect.signature(function)
        own = [
            parameter for parameter in declared.parameters.values() if parameter.kind != parameter.VAR_KEYWORD
        ]
        shown = [keyword for parameter in own for keyword in _keywords_for(parameter)]
        signature = declared.replace(
            parameters=[*shown, *input_parameters(*kinds, without=without, **defaults)]
        )

        @wraps(function)
        def call(*positional: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
            given = signature.bind(*positional, **keywords)
            given.apply_defaults()
            for name, value in given.arguments.items():
                given.arguments[name] = checked(signature.parameters[name], value)
            passed = given.kwargs
            for parameter in (parameter for parameter in own if is_dataclass(parameter.annotation)):
                fields = {field.name: passed.pop(field.name) for field in _keywords_for(parameter)}
                passed[parameter.name] = parameter.annotation(**fields)
            return function(*given.args, **passed)

        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    return decorate
