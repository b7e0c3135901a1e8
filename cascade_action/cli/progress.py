"""Shows the worker's log while a command runs it, and the incidents afterwards."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from cascade_action.cli.status import print_incidents

if TYPE_CHECKING:
    from rich.status import Status

    from cascade_action.config.settings import Config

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


def print_outcome(config: "Config") -> None:
    from cascade_action.app import incidents
    from cascade_action.config.settings import Mode

    print_incidents(incidents.status(config).incidents)
    if config.mode is Mode.DRY_RUN:
        planned = config.state_dir / "planned"
        result = f"What it would have written is in {planned}" if planned.is_dir() else "It has planned no write."
        click.echo(f"\nThis was a dry run. {result}")
