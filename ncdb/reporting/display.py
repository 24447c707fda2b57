"""Shows results and notes in IPython. Results stay plain Arrow tables and paths."""

import html
import logging
import os
import re
import sys
import warnings
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow as pa

from ncdb.notebook import is_in_notebook
from ncdb.reporting.output import as_html, without_controls

MAX_ROWS = 50
# Jupyter would typeset the text between two dollar signs. The classes are those of MathJax 2 and 3.
_AS_TEXT = '<div class="tex2jax_ignore mathjax_ignore">{}</div>'

report_pages: dict[Path, Path] = {}
"""The pages that `ncdb.report` has returned, with their absolute paths. No other path is shown as a link."""


@cache
def set_up(shell: Any) -> None:
    """Add to what the shell shows, but leave any formatter or logging that the user has set."""
    formatters = shell.display_formatter.formatters
    # A link starts from the notebook's folder, where its kernel started, even after `%cd`.
    link = partial(_link, shell.starting_dir if is_in_notebook() else os.curdir)
    others = [shell.display_formatter.mimebundle_formatter, *formatters.values()]
    for kind, show in [(pa.Table, _table), (type(Path()), link)]:
        if not any(kind in formatter for formatter in others):
            formatters["text/html"].for_type(kind, show)
    log = logging.getLogger("ncdb")
    if not log.level and log.getEffectiveLevel() == logging.WARNING:
        log.setLevel(logging.INFO)
    log.addHandler(_NOTES)
    # huggingface_hub's bars fall back to text, which needs no remark.
    warnings.filterwarnings("ignore", "IProgress not found")


def _table(table: pa.Table) -> str | None:
    try:
        shown = as_html(table.slice(0, MAX_ROWS))
    except (pa.ArrowException, ValueError, OverflowError):
        # Python can't hold some value, such as a date after the year 9999. Arrow's own text can show it.
        return None
    # Jupyter would align text to the right, and wrap it into tall rows where there are many columns.
    shown = re.sub("<(t[dh])>", r'<\1 style="text-align: left; white-space: nowrap;">', shown)
    first = f"The first {MAX_ROWS} of " if len(table) > MAX_ROWS else ""
    return _AS_TEXT.format(f"{shown}<p>{first}{len(table):,} row{'s' * (len(table) != 1)}</p>")


def _link(folder: str, path: Path) -> str | None:
    if path not in report_pages:
        return None
    try:
        # A browser does not follow a file: link from Jupyter's page.
        address = quote(os.fsencode(Path(os.path.relpath(report_pages[path], folder)).as_posix()))
    except ValueError:  # It is on another drive.
        address = report_pages[path].as_uri()
    return _AS_TEXT.format(f'<a href="{address}" target="_blank">{html.escape(str(path))}</a>')


class _Notes(logging.Handler):
    """Prints what the command would. Only warnings go to standard error, which a notebook shows in red."""

    def emit(self, record: logging.LogRecord) -> None:
        if logging.getLogger("ncdb").handlers == [self] and not logging.root.handlers:
            from ncdb.progress import clear_notebook_line

            clear_notebook_line()
            stream = sys.stdout if record.levelno < logging.WARNING else sys.stderr
            print(without_controls(self.format(record)), file=stream, flush=True)


_NOTES = _Notes()
