"""Settings of Python's garbage collector, whose defaults suit programs that hold few objects."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_for_command() -> None:
    """At Python's default, a sixth of a command's time goes on searching live syntax trees."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)  # or the interpreter searches them all once more on its way out


def collect_for_daemon() -> None:
    """Searches the whole heap once in about a million new objects: a tenth as often as Python, with garbage bounded."""
    gc.set_threshold(40_000, 4, 4)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the garbage collector: JSON has no cycles, and searching for them takes longer than parsing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # with unfreeze, moves them to the oldest generation unsearched
        gc.unfreeze()
        if was_enabled:
            gc.enable()
