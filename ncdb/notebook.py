"""Finds the IPython shell that ncdb runs in, if any. Outside one, it does not import IPython."""

import sys
from typing import Any


def running_shell() -> Any:
    """Return IPython's shell, in a terminal or behind a notebook, or else None."""
    return getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()


def is_in_notebook() -> bool:
    return getattr(running_shell(), "kernel", None) is not None
