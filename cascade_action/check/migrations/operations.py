"""What one step of a migration does. Each tool's reader gives these, and `DdlReader` applies them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from cascade_action.detect import NOT_NULL, NULLABLE
from cascade_action.model.change import Change, Kind, Retyping
from cascade_action.model.schema import Schema

RUNS_A_PROGRAM = "changes data or runs a program, which Cascade cannot judge"
UNDER_A_CONDITION = "changes a table under a condition that Cascade cannot work out"

Item = TypeVar("Item", bound=Hashable)


@dataclass(frozen=True)
class Operation:
    line: int = field(compare=False)


@dataclass(frozen=True)
class CreateTable(Operation):
    table: str  # dotted, with the parts that the migration gives
    columns: Schema


@dataclass(frozen=True)
class DropTable(Operation):
    table: str


@dataclass(frozen=True)
class RenameTable(Operation):
    table: str
    to: str


@dataclass(frozen=True)
class AlterColumn(Operation):
    table: str
    change: Change  # a retype without `was` is judged against the catalog's type


@dataclass(frozen=True)
class RunSql(Operation):
    sql: str  # in the database's dialect
    is_certain: bool = True  # no unknown condition decides whether it runs


@dataclass(frozen=True)
class Unjudged(Operation):
    reason: str  # follows the file and line in a gap


def addition(column: str, type_: str = "") -> Change:
    return Change(Kind.ADD, column, type=type_)


def removal(column: str) -> Change:
    return Change(Kind.DROP, column)


def renaming(column: str, to: str) -> Change:
    return Change(Kind.RENAME, column, to, evidence=("a migration renames it",))


def new_type(column: str, to: str, was: str | None = None) -> Change:
    return Change(Kind.RETYPE, column, to, was=was)


def other_values(column: str, type_: str) -> Change:
    """A retype that computes the new values, and so may break a reader whatever the types are."""
    return Change(Kind.RETYPE, column, type_, retyping=Retyping.UNKNOWN)


def nullability(column: str, is_nullable: bool) -> Change:
    return Change(Kind.NULLABILITY, column, NULLABLE if is_nullable else NOT_NULL)


def unknown_type(line: int, table: str, column: str) -> Unjudged:
    return Unjudged(line, f"gives {table}.{column} a type that Cascade cannot compare with its old one")


def in_doubt(operation: Operation) -> Operation:
    """The operation under a condition that is not known. One that can break nothing needs no answer."""
    match operation:
        case RunSql():
            return replace(operation, is_certain=False)
        case CreateTable() | Unjudged() | AlterColumn(change=Change(kind=Kind.ADD | Kind.NULLABILITY)):
            return operation
    return Unjudged(operation.line, UNDER_A_CONDITION)


def qualified(*parts: object) -> str:
    """`("raw", "orders")` gives `raw.orders`, and `(None, "orders")` gives `orders`."""
    return ".".join(str(part) for part in parts if part)


def only_in(items: Iterable[Item], others: Iterable[Item]) -> Iterator[Item]:
    """The items that are left when each of `others` takes away its first equal."""
    seen = Counter(others)
    for item in items:
        seen[item] -= 1
        if seen[item] < 0:
            yield item
