"""`ncdb.report`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from ncdb.api.keywords import Db, RatingSetName, Run, home_expanded, public
from ncdb.errors import NcdbError
from ncdb.inputs.sources import Place
from ncdb.options import Option
from ncdb.warehouse import Warehouse
from ncdb.warehouse.connection import DEFAULT_PATH
from ncdb.workers.cores import Cores

_CHARTS_PER_CORE = 16
"""How many charts may wait for each core. They are small, and a long queue keeps the cores busy."""


@public()
def report(
    *,
    db: Db = DEFAULT_PATH,
    out: Annotated[Place, Option("Write the report into this folder.", "FOLDER", parse=home_expanded)] = Path(
        "reports"
    ),
    run: Run = None,
    rating_set: RatingSetName = None,
) -> Path:
    """Write the report, with its tables and charts, into the folder `out`. Return the path of the page."""
    if Path(out).is_file() or Path(out).suffix.lower() in (".html", ".htm"):
        raise NcdbError(f"{out}: --out takes a folder, in which the page is index.html. Name a folder.")
    with closing(Cores(_CHARTS_PER_CORE)) as workers:
        workers.preload("ncdb.reporting.charts")
        from ncdb.reporting.page import write_report

        with Warehouse.open(db, run, rating_set) as warehouse:
            return write_report(warehouse, Path(out), workers)
