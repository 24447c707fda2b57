"""Turns the signals that stop a command into exceptions, so that it cleans up before it ends."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Windows has no SIGHUP, which a closing terminal sends.
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """Raise KeyboardInterrupt for Ctrl-C, and SystemExit with the usual status for a request to end.

    DuckDB and Arrow would report either as one of several errors of their own.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    stop: BaseException | None = None

    def interrupt(number: int, _: object) -> None:
        nonlocal stop
        stop = KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
        raise stop

    # `nohup` asks for a signal to be ignored.
    heeded = [one for one in _SIGNALS if one == signal.SIGINT or signal.getsignal(one) != signal.SIG_IGN]
    previous = {number: signal.signal(number, interrupt) for number in heeded}
    try:
        yield
    except Exception:
        if stop:
            raise stop from None
        raise
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
