"""The one writer of files. A failure leaves the old file, and never a partial one.

A file is first written as a draft, in a hidden folder beside its place. The command holds a lock in that
folder, which the system releases however the command ends. So a later command can tell the folder of a killed
command from that of one at work, and deletes it.
"""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO

from ncdb.errors import NcdbError

NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
"""The errors of a full disk, and of a limit or quota that is used up."""
_PREFIX = ".ncdb-draft-"


def is_stream(path: Path) -> bool:
    """Say whether a path is a pipe or a device. /dev/stdout goes by name, since it may lead to a file."""
    return (path.exists() and not path.is_file()) or path.as_posix().startswith(("/dev/std", "/dev/fd/"))


def require_writable(out: Path) -> None:
    """Raise if the file could not be written now, so that a command can stop before its work."""
    if is_stream(out):
        return
    folder = next(parent for parent in out.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise NcdbError(f"{out}: {folder} is not a folder that you can write to. Name another place.")
    try:
        # Windows refuses this while a program such as Excel has the file open.
        with suppress(FileNotFoundError):
            os.close(os.open(out, os.O_WRONLY))
    except OSError as error:
        raise NcdbError(
            f"{out} can't be replaced ({error.strerror}). "
            "If it is open in another program, such as Excel, close it. Or name another file."
        ) from None


@contextmanager
def atomic_write(out: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, then move it to `out`. A failure leaves `out` unchanged.

    An existing file keeps its permissions. A device or a pipe can't be replaced, so it is written directly.
    """
    if is_stream(out):
        yield out
        return
    with _naming(out), draft_folder(out.resolve().parent) as folder:
        yield (draft := _new_draft(folder, out))
        _move(draft, out)


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write several files. None is replaced until all are written, and then they are replaced in order."""
    folders: dict[Path, Path] = {}
    drafts = {}
    with ExitStack() as stack:
        for out, content in contents.items():
            require_writable(out)
            with _naming(out):
                if (parent := out.resolve().parent) not in folders:
                    folders[parent] = stack.enter_context(draft_folder(parent))
                drafts[out] = _new_draft(folders[parent], out)
                drafts[out].write_bytes(content)
        for out, draft in drafts.items():
            _move(draft, out)


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """Yield an empty, private folder within `parent`, which is deleted afterwards."""
    parent.mkdir(parents=True, exist_ok=True)
    discard_abandoned_drafts(parent)
    folder = parent / f"{_PREFIX}{secrets.token_hex(6)}"
    try:
        folder.mkdir(0o700)
        with (folder / "lock").open("wb") as lock:
            # On a file system without locks nobody else gets one either, and so the folder is safe.
            with suppress(OSError):
                _lock(lock)
            (folder / "files").mkdir()
            yield folder / "files"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def discard_abandoned_drafts(parent: Path) -> None:
    """Delete the drafts that killed commands left in a folder."""
    # A folder without `files` is one whose command is about to take its lock.
    for folder in [files.parent for files in parent.glob(f"{_PREFIX}*/files")]:
        with suppress(OSError):
            with (folder / "lock").open("r+b") as lock:
                _lock(lock)
            shutil.rmtree(folder)


def _lock(file: IO[bytes]) -> None:
    """Lock a file until it is closed. Raise OSError if it is locked already."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _new_draft(folder: Path, out: Path) -> Path:
    if out.exists() and not os.access(out, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(out))
    (draft := folder / out.resolve().name).touch()
    # Copy the permissions first, so that others can never read the contents of a private file.
    if out.exists():
        shutil.copymode(out, draft)
    return draft


def _move(draft: Path, out: Path) -> None:
    # Replace a symbolic link's target, and keep the link.
    target = out.resolve()
    try:
        draft.replace(target)
    except OSError as error:
        names = (target.with_stem(f"{target.stem}-{number}") for number in count(2))
        kept = draft.rename(next(name for name in names if not os.path.lexists(name)))
        raise NcdbError(
            f"{out} can't be replaced ({error.strerror}), so the result is in {kept}. "
            "Is the old file open in another program, such as Excel?"
        ) from None


@contextmanager
def _naming(out: Path) -> Iterator[None]:
    """Let an error name the user's file, where it names a draft or, as for a full disk, no file."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in NO_ROOM and not error.filename
        if is_full or _PREFIX in str(error.filename):
            error.filename = str(out)
        raise
