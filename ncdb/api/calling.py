"""Does for a caller in Python what the command line does around a function: it saves and shows the result."""

import inspect
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa

from ncdb.api.connect import connections_making_way
from ncdb.api.keywords import checked, home_expanded
from ncdb.api.outputs import check_outputs, needs_evidence, outputs_of, save
from ncdb.errors import UsageError
from ncdb.inputs.sources import Place, is_table
from ncdb.notebook import running_shell
from ncdb.options import Option
from ncdb.reporting import display
from ncdb.reporting.output import FORMATS

_OUTPUT = [
    inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
    for name, annotation in [
        ("out", Annotated[Place | None, Option("Write the result to this file too.", parse=home_expanded)]),
        ("format", Annotated[str | None, Option("Choose that file's format.", choices=FORMATS)]),
    ]
]


def for_python(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `ncdb.NAME`. If it gives a table and has no `out` of its own, it gains `out` and `format`."""
    own = inspect.signature(function)
    added = _OUTPUT if own.return_annotation is pa.Table and "out" not in own.parameters else []
    signature = own.replace(parameters=[*own.parameters.values(), *added])

    @wraps(function)
    def call(*positional: Any, **keywords: Any) -> Any:
        given = signature.bind(*positional, **keywords)
        given.apply_defaults()
        args = Namespace(**given.arguments)
        if added:
            _prepare_outputs(args)
        if shell := running_shell():
            display.set_up(shell)
        given.arguments = {name: getattr(args, name) for name in own.parameters}
        with connections_making_way():
            result = function(*given.args, **given.kwargs)
        if added and args.out:
            save(result, args)
        if isinstance(result, Path):
            display.report_pages[result] = result.absolute()
        return result

    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__module__ = "ncdb"
    return call


def _prepare_outputs(args: Namespace) -> None:
    args.out, args.format = (checked(parameter, getattr(args, parameter.name)) for parameter in _OUTPUT)
    if args.format and not args.out:
        raise UsageError(
            "The keyword format applies only to a file. Name a file with out, or leave out format."
        )
    if outputs_of(args):
        # An iterator of paths can be read only once, and the check must see them too.
        for name, value in vars(args).items():
            if isinstance(value, Iterator) and not is_table(value):
                setattr(args, name, list(value))
        check_outputs(args)
    if needs_evidence(args):
        args.explain = True
