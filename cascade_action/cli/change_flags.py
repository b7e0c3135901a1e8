"""The `--rename`, `--drop` and `--retype` flags, for the commands that take a change in words."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from cascade_action.model.change import Change, Kind, Retyping
from cascade_action.model.schema import Schema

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


def changes_from(
    renames: Sequence[str], drops: Sequence[str], retypes: Sequence[str], columns: Schema | None = None
) -> tuple[Change, ...]:
    """`columns` are the table's in the catalog, on either side of the change. They tell a widening from the rest."""
    changes = [_rename(*_pair("--rename", "OLD=NEW", text)) for text in renames]
    changes += [Change(Kind.DROP, _named("--drop", name)) for name in drops]
    _refuse_repeats([change.column for change in changes], "is renamed or dropped twice")
    _refuse_repeats([change.to for change in changes if change.to], "is the new name of two columns")
    old_names = {(change.to or "").lower(): change.column for change in changes}
    for text in retypes:
        name, new_type = _pair("--retype", "COLUMN=TYPE", text)
        changes.append(_retype(old_names.get(name.lower(), name), new_type, columns or ()))
    if not changes:
        raise click.UsageError("say what changed, with --rename, --drop or --retype")
    return tuple(changes)


def _rename(old: str, new: str) -> Change:
    """A struct's field may be given its new name alone: `address.city=town`."""
    struct = old.rpartition(".")[0]
    new = f"{struct}.{new}" if struct and "." not in new else new
    if new == old:
        raise click.BadParameter(f"{old} is renamed to itself", param_hint="--rename")
    if new.count(".") != old.count("."):
        raise click.BadParameter(f"{old} cannot move into or out of a struct", param_hint="--rename")
    return Change(Kind.RENAME, old, new, evidence=("given on the command line",))


def _retype(name: str, new_type: str, columns: Schema) -> Change:
    from cascade_action.detect import retyping

    was = next((column.type for column in columns if column.name.lower() == name.lower()), "")
    how = retyping(was, new_type) if was else None
    return Change(Kind.RETYPE, name, new_type, was=was if how else None, retyping=how or Retyping.UNKNOWN)


def _pair(flag: str, form: str, text: str) -> tuple[str, str]:
    left, equals, right = text.partition("=")
    if not (equals and left.strip() and right.strip()):
        raise click.BadParameter(f"{text!r} is not of the form {form}", param_hint=flag)
    return left.strip(), right.strip()


def _named(flag: str, name: str) -> str:
    if not name.strip():
        raise click.BadParameter("the column's name is empty", param_hint=flag)
    return name.strip()


def _refuse_repeats(names: list[str], fault: str) -> None:
    lowered = [name.lower() for name in names]
    if twice := next((name for name in names if lowered.count(name.lower()) > 1), None):
        raise click.UsageError(f"{twice} {fault}")
