"""The `cascade` command. Each subcommand is a module that is imported only when it is used."""

import importlib
import io
import os
import sys

import click

from cascade_action import __version__
from cascade_action.cli.signals import ending_programs
from cascade_action.errors import CascadeError, system_fault
from cascade_action.util import garbage

COMMANDS = (
    *("demo", "init", "doctor"),
    *("record", "replay", "sync"),
    *("status", "explain", "serve", "export"),
    *("decide", "undo"),
    *("fix", "check", "plan"),
)
NEEDS_PERSON = 3  # the exit status


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            with ending_programs():
                return super().invoke(ctx)
        except CascadeError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # as after `| head`; click ends quietly
        except OSError as error:  # a full disk, or a path that may not be read
            raise click.ClickException(system_fault(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="cascade")
def main() -> None:
    """Repairs downstream SQL when a table's schema changes.

    Start with `cascade demo`. The daemon is `datahub actions -c cascade.yaml`.
    """
    os.environ.setdefault("DATAHUB_TELEMETRY_ENABLED", "false")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Names, diffs and JSON must come out whole, which a narrower locale cannot promise.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    garbage.collect_for_command()
