"""Writes files atomically, so that a failure never leaves a partial file."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def is_stream(path: Path) -> bool:
    """Say whether a path is a pipe or a device. /dev/stdout goes by name, since it may lead to a file."""
    return (path.exists() and not path.is_file()) or path.as_posix().startswith(("/dev/std", "/dev/fd/"))


@contextmanager
def atomic_write(out: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, then move it to `out`. A failure leaves `out` unchanged.

    An existing file keeps its permissions. A device or a pipe can't be replaced, so it is written directly.
    """
    if is_stream(out):
        yield out
        return
    if out.exists() and not os.access(out, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(out))
    # Replace a symbolic link's target, and keep the link.
    target = out.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        draft.touch(exist_ok=False)
        # Copy the permissions first, so that others can never read the contents of a private file.
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(out)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
