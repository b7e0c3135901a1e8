"""How the two plugins refuse to start."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from cascade_action.errors import CascadeError


@contextmanager
def plain_refusal() -> Iterator[None]:
    """Under a command line, exits with the message alone; the framework would bury it in three tracebacks."""
    try:
        yield
    except CascadeError as error:
        if click.get_current_context(silent=True) is None:
            raise
        raise SystemExit(f"Error: {error}") from None
