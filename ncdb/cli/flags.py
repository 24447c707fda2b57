"""Turns the keywords of a public function into a command's flags, and parsed flags back into keywords.

argparse does the parsing. cyclopts could derive the flags too, but it makes a query start a fifth slower.
"""

import argparse
import inspect
from collections.abc import Callable, Iterable
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, get_args

from ncdb.api.keywords import CORPUS, Db, RatingSetName, Run, checked
from ncdb.errors import NcdbError, UsageError
from ncdb.inputs.options import AUTO, Inputs, Switch
from ncdb.inputs.sources import Sources
from ncdb.options import option_of
from ncdb.warehouse.connection import DEFAULT_PATH


def keyword(name: str, annotation: object, default: object = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


# For the commands that have no public function.
DB = keyword("db", Db, DEFAULT_PATH)
SELECTION = (keyword("run", Run), keyword("rating_set", RatingSetName))
OPTIONAL_CORPUS = keyword("corpus", Annotated[Sources | None, CORPUS])


def add_flags_of(parser: argparse.ArgumentParser, function: Callable[..., object]) -> None:
    add_flags(parser, *inspect.signature(function).parameters.values())


def add_flags(parser: argparse.ArgumentParser, *parameters: inspect.Parameter) -> None:
    """Add a flag for each parameter that is annotated with an `Option`."""
    groups: dict[str | None, Any] = {None: parser}
    for parameter in parameters:
        if not (option := option_of(parameter)):
            continue
        if option.group not in groups:
            groups[option.group] = parser.add_argument_group(option.group)
        flag, default = option.flag or f"--{parameter.name.replace('_', '-')}", parameter.default
        settings: dict[str, Any] = {"help": option.help}
        if flag.startswith("--"):
            settings |= {"dest": parameter.name, "required": default is parameter.empty}
        if default == AUTO and get_args(parameter.annotation)[0] == Switch:
            settings |= {
                "action": argparse.BooleanOptionalAction,
                "help": f"{option.help} (default: where that makes no other word)",
            }
        elif get_args(parameter.annotation)[0] in (bool, Switch):
            settings["action"] = "store_true"
        elif option.is_repeatable and "=" in (option.metavar or ""):
            settings |= {"metavar": option.metavar, "action": _AddPair}
        elif option.is_repeatable:
            settings |= {
                "metavar": option.metavar,
                "action": "extend",
                "nargs": "+",
                "type": _type(parameter),
            }
        else:
            settings |= {
                "metavar": option.metavar,
                "choices": option.choices or None,
                "type": _type(parameter),
            }
            if default not in (parameter.empty, None, ()):
                settings |= {"default": default, "help": f"{option.help} (default: %(default)s)"}
        groups[option.group].add_argument(flag, **settings)


def call_with_flags(function: Callable[..., Any], args: argparse.Namespace, **instead: object) -> Any:
    """Call a public function with the flags that were given for its keywords."""
    return function(**_given(args, inspect.signature(function).parameters) | instead)


def inputs_from(args: argparse.Namespace) -> Inputs:
    parameters = inspect.signature(Inputs).parameters
    given = _given(args, (field.name for field in fields(Inputs)))
    return Inputs(**{name: checked(parameters[name], value) for name, value in given.items()})


def as_argument_type(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """Wrap the check of a value, so that argparse reports a failure as a wrong option."""

    def parse_argument(text: str) -> Any:
        try:
            return parse(text)
        except NcdbError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse_argument


def is_removing(args: argparse.Namespace, files: object) -> bool:
    """Say whether a command that stores a named set is to remove one instead."""
    if (args.remove is None) != bool(files):
        raise UsageError("Give either a file to store, or --remove NAME.")
    return args.remove is not None


def _given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def _type(parameter: inspect.Parameter) -> Callable[[str], Any]:
    option = option_of(parameter)
    assert option
    if option.parse and not option.is_repeatable:
        return as_argument_type(option.parse)
    return Path if option.metavar in ("FILE", "SCORES") else str


class _AddPair(argparse.Action):
    """Collects values such as NAME=FILE in a dict."""

    def __call__(self, _: object, namespace: argparse.Namespace, text: Any, __: object = None) -> None:
        key, _, value = (part.strip() for part in text.partition("="))
        if not key or not value:
            raise argparse.ArgumentError(self, f"{text!r} is not {self.metavar}")
        parsed = Path(value).expanduser() if str(self.metavar).endswith("=FILE") else value
        pairs = getattr(namespace, self.dest) or {}
        if pairs.setdefault(key, parsed) != parsed:
            raise argparse.ArgumentError(self, f'"{key}" is given twice. Keep one of the two.')
        setattr(namespace, self.dest, pairs)
