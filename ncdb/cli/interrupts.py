"""Turns the signals that stop a command into exceptions, so that it cleans up before it ends."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Windows has no SIGHUP, which a closing terminal sends.
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SECONDS_TO_END = 5.0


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
        with _ending_in_time():
            yield
    except Exception:
        if stop:
            raise stop from None
        raise
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextmanager
def _ending_in_time() -> Iterator[None]:
    """End the process if a request to end is not met in time. The next command then deletes its drafts.

    Python runs no handler while DuckDB looks for a query's next rows, but it does wake another thread.
    """
    receiver, sender = socket.socketpair()
    is_over = threading.Event()

    def watch() -> None:
        with receiver:
            while received := receiver.recv(1):
                if received[0] in _SIGNALS[1:] and not is_over.wait(_SECONDS_TO_END):
                    os._exit(128 + received[0])

    threading.Thread(target=watch, daemon=True).start()
    with sender:
        sender.setblocking(False)
        previous = signal.set_wakeup_fd(sender.fileno())
        try:
            yield
        finally:
            signal.set_wakeup_fd(previous)
            is_over.set()
