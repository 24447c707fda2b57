"""The working folders that a killed command leaves beside a warehouse."""

import re
import shutil
from contextlib import closing
from pathlib import Path

from ncdb.warehouse.connection import open_for_writing

_WORKING_FILE = re.compile(r"(draft|copy)\.duckdb|duckdb_temp")


def leftovers(warehouse: Path) -> list[Path]:
    """A draft, a half-made compact copy, or a writer's spill. None holds anything that could be resumed."""
    found = set()
    for path in (warehouse.absolute(), warehouse.resolve()):
        name = re.escape(path.name)
        pattern = re.compile(rf"\.{name}\.[a-z0-9_]{{8}}|{name}\.(compacting|tmp)")
        found |= {folder for folder in path.parent.iterdir() if pattern.fullmatch(folder.name)}
    return sorted({folder.resolve() for folder in found if _is_ours(folder)})


def discard_leftovers(warehouse: Path) -> None:
    if leftovers(warehouse):
        # With the lock, no other command can be at work in them.
        with closing(open_for_writing(warehouse)):
            for folder in leftovers(warehouse):
                shutil.rmtree(folder)


def _is_ours(folder: Path) -> bool:
    """Not a user's own folder that happens to have such a name."""
    is_folder = folder.is_dir() and not folder.is_symlink()
    return is_folder and all(_WORKING_FILE.match(file.name) for file in folder.iterdir())
