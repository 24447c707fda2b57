"""The progress bar that every long step shows."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from ncdb.notebook import is_in_notebook

_LINE_WIDTH = 100
_open_in_notebook: dict[int, "tqdm[Any]"] = {}
"""By their ids, the outermost first."""


def progress(
    step: str,
    unit: str,
    items: Iterable[Any] | None = None,
    total: int | None = None,
    *,
    is_lasting: bool = False,
) -> "tqdm[Any]":
    """Return a bar that appears in a terminal or notebook after two seconds, and goes when its step ends.

    One that `is_lasting` appears at once and stays, and is written to a log file too.
    """
    settings: dict[str, Any] = {"unit": unit, "unit_scale": unit == "B", "leave": is_lasting}
    if is_lasting:
        settings |= {"disable": not total, "smoothing": 0.05}
    else:
        settings |= {"disable": None, "delay": 2}
    if is_in_notebook():
        # A notebook shows standard error as a warning, and stores every update that it is sent.
        settings |= {"file": sys.stdout, "disable": bool(settings["disable"]), "mininterval": 0.5}
        return _NotebookBar(items, step, total, position=0, **settings)
    if is_lasting and not sys.stderr.isatty():
        # Ten updates a second would flood the log.
        settings |= {"mininterval": 15, "maxinterval": 150}
    return tqdm(items, step, total, **settings)


def clear_notebook_line() -> None:
    """Make room for a note. The bar comes back below it with its next update."""
    for bar in list(_open_in_notebook.values()):
        bar.clear()


class _NotebookBar(tqdm):  # type: ignore[misc]
    """A notebook can't move up a line, so all bars share one. It starts with the outer bars' counts."""

    def __init__(self, *positional: Any, **settings: Any) -> None:
        self._outer = list(_open_in_notebook.values())
        super().__init__(*positional, **settings)
        if not self.disable:
            _open_in_notebook[id(self)] = self

    def __str__(self) -> str:
        counts = [f"{bar.desc} {bar.n}/{bar.total}" for bar in self._outer if not bar.disable and bar.total]
        # The fixed width covers whatever another bar has left on the line.
        return f"{' > '.join([*counts, super().__str__()]):{_LINE_WIDTH}.{_LINE_WIDTH}}"

    def close(self) -> None:
        _open_in_notebook.pop(id(self), None)
        super().close()
        sys.stdout.flush()
