"""`ncdb.report`."""

from pathlib import Path

from ncdb.api.inputs import Place
from ncdb.errors import NcdbError
from ncdb.warehouse.connection import DEFAULT_PATH, connect
from ncdb.warehouse.runs import selecting

DEFAULT_FOLDER = Path("reports")


def report(
    *,
    db: Place = DEFAULT_PATH,
    out: Place = DEFAULT_FOLDER,
    run: str | None = None,
    rating_set: str | None = None,
) -> Path:
    """Write the report, with its tables and charts, into the folder `out`. Returns the path of the page."""
    from ncdb.reporting.page import write_report

    if Path(out).is_file() or Path(out).suffix.lower() in (".html", ".htm"):
        raise NcdbError(f"{out}: --out takes a folder, in which the page is index.html.")
    with selecting(connect(db), run, rating_set) as (connection, _):
        return write_report(connection, Path(out))
