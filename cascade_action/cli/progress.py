"""Shows on stderr what a command is doing."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.status import Status


_QUIET_SECONDS = 2


class _Narrator(logging.Handler):
    """Warnings stay on stderr. On a terminal, the latest step shows beside a spinner."""

    def __init__(self, spinner: "Status | None") -> None:
        super().__init__()
        self._spinner = spinner

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            click.echo(self.format(record), err=True)
        elif self._spinner:
            from rich.text import Text

            self._spinner.update(Text(record.getMessage()[:200]))


@contextmanager
def narrated(task: str) -> Iterator[None]:
    logger = logging.getLogger("datahub_actions.cascade")
    with ExitStack() as stack:
        spinner = None
        if sys.stderr.isatty():
            from rich.console import Console

            spinner = stack.enter_context(Console(stderr=True).status(task))
        narrator = _Narrator(spinner)
        logger.setLevel(logging.INFO)
        logger.addHandler(narrator)
        stack.callback(setattr, logger, "propagate", logger.propagate)
        logger.propagate = False  # the DataHub SDK gives the root logger a handler of its own
        stack.callback(logger.removeHandler, narrator)
        yield


@contextmanager
def steps_shown() -> Iterator[Callable[[str], None]]:
    """Gives a function that shows each step: beside a spinner on a terminal, and else as a line once it takes long."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("") as spinner:
            yield spinner.update
        return
    start = time.monotonic()

    def say(step: str) -> None:
        if (seconds := time.monotonic() - start) >= _QUIET_SECONDS:
            click.echo(f"{step} ({seconds:.0f} s)", err=True)

    yield say
