"""The one way to write a file: whole, or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """Gives a draft to write, which then takes the place and the mode of `out`. A failure leaves `out`."""
    if (out.exists() and not out.is_file()) or out.as_posix().startswith(("/dev/std", "/dev/fd/")):
        yield out
        return
    if out.exists() and not os.access(out, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(out))
    # A link goes on pointing at the result.
    target = out.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        draft.touch(exist_ok=False)
        # Before the writing, so that a private result is never open to others.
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
