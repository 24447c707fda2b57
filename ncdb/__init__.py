"""How literal is a noun compound? The names in `__all__` are the whole public Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ncdb.errors import NcdbError

if TYPE_CHECKING:
    from ncdb.api.find import find
    from ncdb.api.score import score
    from ncdb.warehouse.connection import connect

__all__ = ["NcdbError", "connect", "find", "score"]

# Imported on first use, so that a query never waits for the scoring code.
_MODULES = {"connect": "ncdb.warehouse.connection", "find": "ncdb.api.find", "score": "ncdb.api.score"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ncdb' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
