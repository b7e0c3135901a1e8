"""A column's type, as far as it is known."""

import re
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256

from sqlglot import exp
from sqlglot.errors import SqlglotError

NUMBER, TEXT, BOOLEAN, MOMENT = "a number", "text", "a boolean", "a date or time"

_FAMILIES = {
    **{kind.name: NUMBER for kind in exp.DataType.NUMERIC_TYPES if kind.name != "BIT"},
    **{kind.name: TEXT for kind in exp.DataType.TEXT_TYPES},
    **{kind.name: MOMENT for kind in exp.DataType.TEMPORAL_TYPES},
    "BPCHAR": TEXT,
    "BOOLEAN": BOOLEAN,
}
_WITH_ZONE = re.compile(r"\(timezone=true\)", re.IGNORECASE)  # as SQLAlchemy prints it


@dataclass(frozen=True)
class ColumnType:
    origin: str  # two columns with the same have the same type, even if that is not known
    family: str = ""
    name: str = ""  # sqlglot's, such as BIGINT
    size: tuple[str, ...] | None = None  # such as the 10 and 2 of `numeric(10, 2)`; None if it is not known

    def spelled(self, dialect: str) -> str:
        if not self.name:
            return self.family or "an unknown type"
        kind = exp.DataType(this=exp.DataType.Type[self.name]).sql(dialect).lower()
        return kind + (f"({', '.join(self.size)})" if self.size else "")


def opaque(*parts: object, family: str = "") -> ColumnType:
    """A type that is not known, but that these parts decide."""
    return ColumnType(sha256(repr(parts).encode(errors="replace")).hexdigest(), family)


def named(name: str, size: tuple[str, ...] = ()) -> ColumnType:
    return ColumnType(f"{name}{size}", _FAMILIES.get(name, ""), name, size)


def of_any_size(name: str, *parts: object) -> ColumnType:
    """A known type whose size these parts decide."""
    return ColumnType(opaque(name, *parts).origin, _FAMILIES.get(name, ""), name)


def of_data_type(kind: exp.DataType) -> ColumnType:
    if not isinstance(kind.this, exp.DataType.Type) or kind.this.name in ("USERDEFINED", "UNKNOWN", "NULL"):
        return opaque(kind.sql().lower())
    return named(kind.this.name, tuple(each.sql().lower() for each in kind.expressions))


@lru_cache(maxsize=1024)
def declared(spelling: str, dialect: str) -> ColumnType:
    """A type as DDL, a contract or the catalog writes it."""
    try:
        return of_data_type(exp.DataType.build(_WITH_ZONE.sub(" with time zone", spelling), dialect, udt=True))
    except (SqlglotError, ValueError):
        return opaque(spelling.lower())
