"""Turns the keywords of a public function into a command's flags, and parsed flags back into keywords.

argparse does the parsing. cyclopts could derive the flags too, but it makes a query start a fifth slower.
"""

import argparse
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

from ncdb.errors import NcdbError
from ncdb.inputs.options import AUTO, Switch
from ncdb.options import option_of


def add_flags_of(parser: argparse.ArgumentParser, function: Callable[..., object], *only: str) -> None:
    """Add a flag for each keyword that is annotated with an `Option`, or for the named ones."""
    parameters = inspect.signature(function).parameters
    groups: dict[str | None, Any] = {None: parser}
    for parameter in (parameters[name] for name in only or parameters):
        if not (option := option_of(parameter)):
            continue
        if option.group not in groups:
            groups[option.group] = parser.add_argument_group(option.group)
        flag, default = option.flag or f"--{parameter.name.replace('_', '-')}", parameter.default
        settings: dict[str, Any] = {"help": option.help}
        if flag.startswith("--"):
            settings["dest"] = parameter.name
        if default == AUTO and get_args(parameter.annotation)[0] == Switch:
            settings |= {
                "action": argparse.BooleanOptionalAction,
                "help": f"{option.help} This is the default.",
            }
        elif get_args(parameter.annotation)[0] in (bool, Switch):
            settings["action"] = "store_true"
        elif option.is_repeatable and "=" in (option.metavar or ""):
            settings |= {"metavar": option.metavar, "action": _AddPair}
        elif option.is_repeatable:
            settings |= {
                "metavar": option.metavar,
                "action": "extend",
                "nargs": "+" if flag.startswith("--") or default is parameter.empty else "*",
                "choices": option.choices or None,
                "type": _type(parameter),
            }
        else:
            settings |= {
                "metavar": option.metavar,
                "choices": option.choices or None,
                "type": _type(parameter),
            }
            if default not in (parameter.empty, None, ()):
                settings |= {"default": default, "help": f"{option.help} The default is %(default)s."}
        # Not nargs="?", with which argparse takes an argument as absent if a flag comes before it.
        groups[option.group].add_argument(flag, **settings).required = default is parameter.empty


def call_with_flags(function: Callable[..., Any], args: argparse.Namespace, **instead: object) -> Any:
    """Call a public function with the flags that were given for its keywords."""
    names = inspect.signature(function).parameters
    given = {name: value for name in names if (value := getattr(args, name, None)) is not None}
    return function(**given | instead)


def _type(parameter: inspect.Parameter) -> Callable[[str], Any]:
    option = option_of(parameter)
    assert option
    if option.parse and not option.is_repeatable:
        return _as_argument_type(option.parse)
    return Path if option.metavar in ("FILE", "SCORES") else str


def _as_argument_type(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """Wrap the check of a value, so that argparse reports a failure as a wrong option."""

    def parse_argument(text: str) -> Any:
        try:
            return parse(text)
        except NcdbError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parse_argument


class _AddPair(argparse.Action):
    """Collects values such as NAME=FILE in a dict."""

    def __call__(self, _: object, namespace: argparse.Namespace, text: Any, __: object = None) -> None:
        pairs = getattr(namespace, self.dest) or {}
        setattr(namespace, self.dest, pairs)
        key, equals, value = text.partition("=")
        if self.metavar == "NAME=VALUE" and equals and key.isidentifier():
            # A value is any text, even none, and is kept exactly.
            pairs[key] = value
            return
        key, value = key.strip(), value.strip()
        if not key or not value or self.metavar == "NAME=VALUE":
            raise argparse.ArgumentError(self, f"{text!r} is not {self.metavar}")
        parsed = Path(value).expanduser() if str(self.metavar).endswith("=FILE") else value
        if pairs.setdefault(key, parsed) != parsed:
            raise argparse.ArgumentError(self, f'"{key}" is given twice. Keep one of the two.')
