"""Gives disk space back. DuckDB reuses the blocks of deleted rows but never shrinks the file."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from ncdb.errors import NcdbError
from ncdb.warehouse.connection import attach, open_for_writing


def compact(path: Path) -> None:
    """Copy the warehouse, users' own tables included, and put the copy in its place."""
    path = path.resolve()
    with (
        tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder,
        closing(open_for_writing(path)) as connection,
    ):
        # No log of the old file may be left to be replayed onto the new one.
        connection.execute("checkpoint")
        [(needed,)] = connection.execute(
            "select used_blocks * block_size from pragma_database_size() where database_name = 'warehouse'"
        ).fetchall()
        if needed > shutil.disk_usage(folder).free:
            raise NcdbError(
                f"{path} was changed, but shrinking it takes {needed / 1e6:,.0f} MB of free disk. "
                "Free that much and run `ncdb runs --compact`; until then later loads reuse the space."
            )
        copy = Path(folder) / "copy.duckdb"
        attach(connection, copy, "compacted", write=True)
        connection.execute("copy from database warehouse to compacted")
        connection.execute("checkpoint compacted; detach compacted")
        shutil.copymode(path, copy)
        try:
            # While still locked, so that nobody writes to the old file in between.
            copy.replace(path)
        except PermissionError:
            # Windows does not replace an open file.
            connection.close()
            copy.replace(path)
