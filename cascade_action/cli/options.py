"""The options and the ways of printing that commands share."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cascade_action.model.schema import storable

if TYPE_CHECKING:
    from rich.console import Console

config_option = click.option(
    "-c",
    "--config",
    "config_path",
    type=click.Path(dir_okay=False, path_type=Path),
    default="cascade.yaml",
    show_default=True,
    help="The pipeline file.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on stdout.")

_DIFF_COLOURS = {"+++": None, "---": None, "+": "green", "-": "red", "@@": "cyan"}


@cache
def console() -> "Console":
    """Markup is off, because names from the catalog must stay text. Use `rich.text.Text` for style."""
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False)


def print_json(value: object) -> None:
    click.echo(storable(json.dumps(value, indent=2, ensure_ascii=False)))


def print_diff(diff: str) -> None:
    """Coloured on a terminal, and exact otherwise, so that it can be piped to `git apply`."""
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        colour = next((colour for start, colour in _DIFF_COLOURS.items() if line.startswith(start)), None)
        click.secho(line, fg=colour)
