"""dbt's relations, columns and adapter, answered from the project and the catalog instead of a warehouse."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

from cascade_action.repair.dbt.template.marks import unmarked
from cascade_action.repair.dbt.template.unknowns import WholeTable
from cascade_action.sql.branches import WarehouseFacts
from cascade_action.sql.dialects import Dialect, is_plain
from cascade_action.sql.dotted_names import DottedNames
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import (
    OTHER_TABLES,
    OWN_AGGREGATE,
    SAMPLE_VALUES,
    UNKNOWN,
    UNKNOWN_DATABASE,
    UNKNOWN_SCHEMA,
    Name,
    Table,
)


@dataclass(frozen=True)
class DbtRelation(WholeTable):
    database: str
    schema: str
    identifier: str
    _dialect: Dialect = field(compare=False, repr=False)

    type = "table"
    is_table = True
    is_view = is_cte = False

    @property
    def name(self) -> str:
        return self.identifier

    table = name

    def include(self, database: bool = True, schema: bool = True, identifier: bool = True) -> "DbtRelation":
        kept = self.database * database, self.schema * schema, self.identifier * identifier
        return DbtRelation(*kept, self._dialect)

    def incorporate(self, path: dict[str, str] | None = None, **_: Any) -> "DbtRelation":
        parts = {"database": self.database, "schema": self.schema, "identifier": self.identifier} | (path or {})
        return replace(self, database=parts["database"], schema=parts["schema"], identifier=parts["identifier"])

    def replace_path(self, **parts: str) -> "DbtRelation":
        return self.incorporate(parts)

    def quote(self, *_: Any, **__: Any) -> "DbtRelation":
        return self

    def render(self) -> str:
        return str(self)

    def __str__(self) -> str:
        parts = [part for part in (self.database, self.schema, self.identifier) if part]
        return ".".join(part if is_plain(part) else self._dialect.quoted(part) for part in parts)


@dataclass(frozen=True)
class TableColumn:
    name: str
    data_type: str
    quoted: str

    @property
    def column(self) -> str:
        return self.name

    @property
    def dtype(self) -> str:
        return self.data_type

    def is_string(self) -> bool:
        return self._is_any("char", "text", "string")

    def is_integer(self) -> bool:
        return self._is_any("int")

    def is_float(self) -> bool:
        return self._is_any("float", "double", "real")

    def is_numeric(self) -> bool:
        return self._is_any("numeric", "decimal", "number")

    def is_number(self) -> bool:
        return self.is_integer() or self.is_float() or self.is_numeric()

    def string_size(self) -> int:
        return 256

    def _is_any(self, *words: str) -> bool:
        return any(word in self.data_type.lower() for word in words)


@dataclass
class Trace:
    """What one branch did, beside giving SQL."""

    tables: dict[Name, Table] = field(default_factory=dict)
    missed_listings: int = 0  # how many of the queries listed schemas that hold no changed table
    queries: list[str] = field(default_factory=list)  # run while rendering, or as hooks
    inspected: set[Table] = field(default_factory=set)  # tables whose columns it asked for
    defaults: set[str] = field(default_factory=set)  # taken for environment variables without a value
    lists_tables: bool = False
    config: dict[str, Any] = field(default_factory=dict)


class Adapter:
    """Templates can call whatever has no underscore before its name."""

    def __init__(self, dialect: Dialect, warehouse: WarehouseFacts, trace: Trace, dispatch: Callable[..., Any]) -> None:
        self._dialect = dialect
        self._warehouse = warehouse
        self._trace = trace
        self.dispatch = dispatch

    def type(self) -> str:
        return self._dialect.adapters[0]

    def quote(self, name: object) -> str:
        return self._dialect.quoted(str(name))

    def get_relation(
        self, database: object = None, schema: object = None, identifier: object = "", **_: Any
    ) -> DbtRelation:
        return DbtRelation(
            str(database or UNKNOWN_DATABASE), str(schema or UNKNOWN_SCHEMA), str(identifier), self._dialect
        )

    def relations_like(self, schemas: Sequence[str], tables: str = "%") -> list[DbtRelation]:
        """The changed tables that fit these LIKE patterns, and one that stands for all others."""
        self._trace.lists_tables = True
        fitting = [
            name
            for name in self._warehouse.changed
            if _is_like(name.table, tables) and any(_is_like(name.schema, schema) for schema in schemas)
        ]
        return [self.get_relation(*name) for name in fitting] + [self.get_relation(identifier=OTHER_TABLES)]

    def check_schema_exists(self, *_: Any, **__: Any) -> bool:
        return True

    def get_columns_in_relation(self, relation: object) -> list[TableColumn]:
        name = Name.of(str(relation).strip())
        table = self._trace.tables.get(name) or Table(name)
        self._trace.inspected.add(table)
        columns, is_complete = self._warehouse.columns(table)
        default_type = "string" if self._dialect.quote == "`" else "varchar"
        spelled = self._dialect.stored if self._dialect.quotes_keep_case else str
        found = [
            TableColumn(spelled(column.name), column.type or default_type, self.quote(spelled(column.name)))
            for column in DottedNames(columns).top_level
        ]
        if not is_complete:
            raise UnknownColumns(name, found)
        return found


def samples_for(query: str, trace: Trace, dialect: Dialect) -> tuple[str, ...]:
    """The values that stand for a query's result."""
    own = (str(DbtRelation(*name, dialect)) for name, table in trace.tables.items() if table.is_earlier_build)
    return (OWN_AGGREGATE,) * 2 if any(_sums_up(unmarked(query), table) for table in own) else SAMPLE_VALUES


def _sums_up(query: str, table: str) -> bool:
    """Whether it makes one row from that table alone, as `select max(id) from orders` does."""
    items, found, rest = " ".join(query.lower().split()).partition(f" from {table.lower()}")
    is_alone = rest[:1] in " ;" and not re.search(r"\b(?:join|union|group|from|over)\b", items + rest)
    return bool(found and is_alone and re.search(r"\b(?:max|min|count)\(", items))


def _is_like(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.lower().replace("%", "*"))


class UnknownColumns(CannotTell):
    def __init__(self, table: Name, changed: list[TableColumn]) -> None:
        named = "a table that a query picks" if UNKNOWN in table.table else table.dotted
        super().__init__(f"its Jinja lists the columns of {named}, which the catalog does not have")
        self.changed = changed  # the only ones that are known
