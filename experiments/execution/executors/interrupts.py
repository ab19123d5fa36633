"""Ctrl-C and SIGTERM, where Python's way of raising an exception at once isn't enough."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def noted(*, is_postponed: bool) -> Iterator[list[int]]:
    """Collects them in the list. If postponed, the first one raises nothing."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        received.append(number)
        if len(received) > 1 or not is_postponed:
            raise KeyboardInterrupt

    previous = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) is signal.default_int_handler:
                previous[number] = signal.signal(number, note)
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def never_lost() -> Iterator[None]:
    """Python ignores one that arrives in a finaliser, and an import may turn it into an error."""
    with noted(is_postponed=False) as received:
        try:
            yield
        finally:
            if received:
                raise KeyboardInterrupt
