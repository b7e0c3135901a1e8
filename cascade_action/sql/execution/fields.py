"""The tables that rows are made for, and all that is known or guessed about their columns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, lru_cache

from sqlglot import exp
from sqlglot.errors import SqlglotError

from cascade_action.model.schema import Schema
from cascade_action.sql.execution.sandbox import CannotRun

TIME_ZONE = "time zone"


class Sort(StrEnum):
    """A family of types, named for the DuckDB type that stands for it."""

    INTEGER = "INTEGER"
    NUMBER = "DOUBLE"
    TEXT = "VARCHAR"
    BOOLEAN = "BOOLEAN"
    DATE = "DATE"
    TIMESTAMP = "TIMESTAMP"
    TIME = "TIME"
    UUID = "UUID"
    JSON = "JSON"


@dataclass(frozen=True)
class Condition:
    """A comparison of a column with a constant."""

    operator: str  # eq, ne, lt, le, gt or ge
    constant: str | None  # None for NULL
    filters: bool  # whether rows that fail it are lost


@dataclass(eq=False)
class GeneratedField:
    """A column, a member of a struct, or a key in a JSON document."""

    declared: Sort | None = None
    repeated: bool = False  # an array of these
    nullable: bool = True
    unique: bool = False
    open: bool = True  # whether it may have members that are not listed
    members: dict[str, "GeneratedField"] = field(default_factory=dict)
    used_as: list[Sort] = field(default_factory=list)
    text_format: str = ""  # what parses it as text expects: a `strftime` format, or `TIME_ZONE`
    conditions: list[Condition] = field(default_factory=list)
    joined: list["GeneratedField"] = field(default_factory=list)  # fields that it has to equal
    alike: list["GeneratedField"] = field(default_factory=list)  # fields that have to be of its type

    def member(self, name: str) -> "GeneratedField":
        return self.members.setdefault(name, GeneratedField())

    def at(self, dotted: str) -> "GeneratedField":
        """The member of this name, or else the nested one; added if it is missing."""
        first, _, rest = dotted.partition(".")
        may_hold = self.members[first].declared in (None, Sort.JSON) if first in self.members else self.open
        return self.member(first).at(rest) if rest and may_hold and dotted not in self.members else self.member(dotted)

    def leaves(self) -> Iterator[tuple[str, "GeneratedField"]]:
        for name, member in self.members.items():
            yield from member.leaves() if member.members else [(name, member)]


def table_of(columns: Schema | None, dialect: str) -> GeneratedField:
    """A table is a struct of its columns. It is open to inference when they are not known."""
    table = GeneratedField(open=not columns)
    if len({column.name.lower() for column in columns or ()}) < len(columns or ()):
        raise CannotRun("DuckDB cannot hold columns whose names differ only in letter case")
    keys = [column for column in columns or () if column.key]
    for column in columns or ():
        member = table.at(column.name.lower())
        member.nullable = column.nullable
        member.unique = keys == [column]
        _declare(member, _parse_type(column.type, dialect))
    return table


def declared_sort(type_name: str, dialect: str) -> Sort | None:
    kind = _parse_type(type_name, dialect)
    return sort_of(kind) if kind else None


@lru_cache(maxsize=1024)  # a table has many columns of one type, and `is_type` parses its arguments
def sort_of(kind: exp.DataType) -> Sort | None:
    scale = [parameter.name for parameter in kind.expressions[1:]]
    if kind.is_type(*exp.DataType.INTEGER_TYPES) or scale == ["0"]:
        return Sort.INTEGER
    if kind.is_type(*exp.DataType.REAL_TYPES):
        return Sort.NUMBER
    if kind.is_type(*exp.DataType.TEXT_TYPES, "bpchar"):
        return Sort.TEXT
    name = kind.this.name if isinstance(kind.this, exp.DataType.Type) else ""
    return next((sort for prefix, sort in _BY_PREFIX.items() if name.startswith(prefix)), None)


_BY_PREFIX = {
    "TIMESTAMP": Sort.TIMESTAMP,
    "DATETIME": Sort.TIMESTAMP,
    "DATE": Sort.DATE,
    "TIME": Sort.TIME,
    "BOOLEAN": Sort.BOOLEAN,
    "UUID": Sort.UUID,
    **dict.fromkeys(("JSON", "VARIANT", "OBJECT", "SUPER"), Sort.JSON),
}


def _declare(target: GeneratedField, kind: exp.DataType | None) -> None:
    if kind is None:
        return
    if kind.this is exp.DataType.Type.ARRAY:
        target.repeated = True
        _declare(target, next(iter(kind.expressions), None))
    elif kind.this is exp.DataType.Type.STRUCT:
        for member in kind.expressions:
            if isinstance(member, exp.ColumnDef):
                _declare(target.member(member.name.lower()), member.kind)
    else:
        target.declared = sort_of(kind)


@cache
def _parse_type(text: str, dialect: str) -> exp.DataType | None:
    try:
        kind = exp.DataType.build(text, dialect=dialect) if text else None
    except (SqlglotError, ValueError):
        return None  # a type of the warehouse's own is guessed from use, like a missing one
    return kind if isinstance(kind, exp.DataType) else None
