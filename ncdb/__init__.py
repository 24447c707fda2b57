"""How literal is a noun compound? The names in `__all__` are the whole public Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ncdb.errors import NcdbError

if TYPE_CHECKING:
    from ncdb.api.benchmark import benchmark
    from ncdb.api.compare import compare
    from ncdb.api.connect import connect
    from ncdb.api.evaluate import evaluate
    from ncdb.api.find import find
    from ncdb.api.fit import fit
    from ncdb.api.leaderboard import leaderboard
    from ncdb.api.load import load
    from ncdb.api.report import report
    from ncdb.api.score import score

__all__ = [
    "NcdbError",
    "benchmark",
    "compare",
    "connect",
    "evaluate",
    "find",
    "fit",
    "leaderboard",
    "load",
    "report",
    "score",
]


def __getattr__(name: str) -> Any:
    """Import each function on first use, so that a query never waits for the scoring code."""
    if name not in __all__:
        raise AttributeError(f"module 'ncdb' has no attribute {name!r}")
    return getattr(import_module(f"ncdb.api.{name}"), name)


def __dir__() -> list[str]:
    return __all__
