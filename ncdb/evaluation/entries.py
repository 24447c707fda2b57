"""Which names a user's method may take on the leaderboard, and which methods may be removed from it."""

import re
from collections.abc import Collection

from ncdb.errors import NcdbError
from ncdb.evaluation.comparison import method_names
from ncdb.grid.analysis.settings import BEST, GRID
from ncdb.methods.registry import METHODS
from ncdb.warehouse import Warehouse
from ncdb.warehouse.scores import kinds_named

_REMOVED_ELSEWHERE = {
    "grid": "comes with its run. Remove that with `ncdb runs --remove`",
    "static": "comes with its vectors. Remove those with `ncdb vectors --remove`",
    "classifier": "comes with its labels. Remove those with `ncdb label --remove`",
}


def require_usable_name(name: str, runs: Collection[str] = ()) -> None:
    """Refuse a name that no method of a user's may have."""
    if not name.strip() or not name.isprintable() or re.search("[:=]", name):
        raise NcdbError(f'"{name}" cannot name a method. Choose a name without a colon or an equals sign.')
    if name.lower() in (*METHODS, GRID, BEST) or name in runs:
        raise NcdbError(f'The name "{name}" is taken by a run or by a method of ncdb\'s. Choose another.')


def require_free_name(
    warehouse: Warehouse, name: str, run: str | None, leaving: Collection[str] = ()
) -> None:
    """Refuse a name that is taken in the run. A method without a run needs one that is free in all."""
    require_usable_name(name, warehouse.names("run"))
    if name not in leaving and kinds_named(warehouse, name, run):
        raise NcdbError(
            f'The name "{name}" is taken. Choose another, or replace that method by adding --remove {name}.'
        )


def require_removable(warehouse: Warehouse, name: str) -> None:
    query = "select kind from method_sources where run is not distinct from $run and method = $name"
    if not (kind := warehouse.value(query, name=name)):
        known = ", ".join(method_names(warehouse, warehouse.run)) or "none"
        raise NcdbError(f'There is no method "{name}". The methods are: {known}.')
    if kind in _REMOVED_ELSEWHERE:
        raise NcdbError(f'The method "{name}" {_REMOVED_ELSEWHERE[kind]}.')
