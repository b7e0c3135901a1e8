"""The flags of the commands that take a change in words."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import click

from cascade_action.errors import Contradiction
from cascade_action.model.change import Change, Kind

Command = TypeVar("Command", bound=Callable[..., object])


def change_flags(command: Command) -> Command:
    """Passes `renames`, `drops` and `retypes`, for `changes_from`."""
    flags = (
        click.option("--rename", "renames", multiple=True, metavar="OLD=NEW", help="A renamed column. Repeatable."),
        click.option("--drop", "drops", multiple=True, metavar="COLUMN", help="A dropped column. Repeatable."),
        click.option("--retype", "retypes", multiple=True, metavar="COLUMN=TYPE", help="A new type. Repeatable."),
    )
    for flag in reversed(flags):
        command = flag(command)
    return command


move_flag = click.option(
    "--move-to", metavar="DB.SCHEMA.TABLE", help="The table's new name, if it is renamed or moved."
)
derive_flag = click.option(
    "--derive", "derives", multiple=True, metavar="OLD=EXPRESSION", help="How to rebuild a dropped column. Repeatable."
)


def changes_from(
    renames: Sequence[str],
    drops: Sequence[str],
    retypes: Sequence[str] = (),
    move_to: str | None = None,
    derives: Sequence[str] = (),
) -> tuple[Change, ...]:
    """As they were typed; `plan.changes.valid_changes` checks them."""
    if not (renames or drops or retypes or derives or move_to is not None):
        raise click.UsageError("say what changed, such as with --rename, --drop or --retype")
    derived = (_pair("--derive", "OLD=EXPRESSION", text) for text in derives)
    return (
        *([] if move_to is None else [Change(Kind.MOVE_TABLE, to=_named("--move-to", move_to))]),
        *(Change(Kind.DROP, old, expression=expression) for old, expression in derived),
        *(Change(Kind.RENAME, *_pair("--rename", "OLD=NEW", text)) for text in renames),
        *(Change(Kind.DROP, _named("--drop", name)) for name in drops),
        *(Change(Kind.RETYPE, *_pair("--retype", "COLUMN=TYPE", text)) for text in retypes),
    )


@contextmanager
def contradictions_as_usage_errors() -> Iterator[None]:
    try:
        yield
    except Contradiction as error:
        raise click.UsageError(str(error)) from None


def _pair(flag: str, form: str, text: str) -> tuple[str, str]:
    left, equals, right = text.partition("=")
    if not (equals and left.strip() and right.strip()):
        raise click.BadParameter(f"{text!r} is not of the form {form}", param_hint=flag)
    return left.strip(), right.strip()


def _named(flag: str, name: str) -> str:
    if not name.strip():
        raise click.BadParameter("the name is empty", param_hint=flag)
    return name.strip()
