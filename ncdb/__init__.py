"""How literal is a noun compound? The names in `__all__` are the whole public Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ncdb.errors import NcdbError
from ncdb.notebook import running_shell

if TYPE_CHECKING:
    from ncdb.api.benchmark import benchmark
    from ncdb.api.classify import classify
    from ncdb.api.compare import compare
    from ncdb.api.connect import connect
    from ncdb.api.download import download
    from ncdb.api.evaluate import evaluate
    from ncdb.api.find import find
    from ncdb.api.fit import fit
    from ncdb.api.label import label
    from ncdb.api.leaderboard import leaderboard
    from ncdb.api.load import load
    from ncdb.api.properties import properties
    from ncdb.api.query import query
    from ncdb.api.ratings import ratings
    from ncdb.api.report import report
    from ncdb.api.runs import runs
    from ncdb.api.score import score
    from ncdb.api.vectors import vectors

__all__ = [
    "NcdbError",
    "benchmark",
    "classify",
    "compare",
    "connect",
    "download",
    "evaluate",
    "find",
    "fit",
    "label",
    "leaderboard",
    "load",
    "properties",
    "query",
    "ratings",
    "report",
    "runs",
    "score",
    "vectors",
]


def __getattr__(name: str) -> Any:
    """Import each function on first use, so that a query never waits for the scoring code."""
    if name not in __all__:
        raise AttributeError(f"module 'ncdb' has no attribute {name!r}")
    from ncdb.api.calling import for_python

    return globals().setdefault(name, for_python(getattr(import_module(f"ncdb.api.{name}"), name)))


def __dir__() -> list[str]:
    return __all__


if _shell := running_shell():
    import_module("ncdb.reporting.display").set_up(_shell)
