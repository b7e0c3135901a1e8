"""What each warehouse's ALTER TABLE can do, and how it spells names."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from cascade_action.detect import both_text, retyping
from cascade_action.model.change import Kind, Retyping
from cascade_action.plan.column_types import type_name, type_sizes
from cascade_action.sql.dialects import DIALECTS, Dialect, dialect_of

# Their queries are written like another dialect's, but their DDL is not.
_WITH_OTHER_DDL = ("athena", "presto", "spark")
_DECIMALS = ("number", "numeric", "decimal", "dec")
_INTEGERS = ("tinyint", "byteint", "smallint", "int", "integer", "bigint", "int64")
_BIGQUERY_NUMBERS = (_INTEGERS, ("numeric", "decimal"), ("bignumeric", "bigdecimal"), ("float64", "float"))


@dataclass(frozen=True)
class Warehouse:
    dialect: Dialect
    title: str
    retypes_in_place: Callable[[str, str], bool]  # from the first type to the second
    set_type: str = "SET DATA TYPE"
    name_parts: int = 3
    longest_name: int = 255  # bytes
    transactional: bool = False
    as_text: str = "{}"  # makes a value of any type comparable
    spellings: Mapping[str, str] = field(default_factory=dict)  # for other warehouses' names of types
    cautions: Mapping[Kind, str] = field(default_factory=dict)

    def identifier(self, name: str) -> str:
        """A name from the catalog, as SQL."""
        keeps_case = self.dialect.quotes_keep_case
        stored = self.dialect.stored(name) if keeps_case else name
        if not self.dialect.needs_quotes(stored if keeps_case else name.lower()):
            return name
        return self.dialect.quoted(stored)

    def relation(self, dotted: str) -> str:
        return ".".join(map(self.identifier, dotted.split(".")[-self.name_parts :]))

    def spelled(self, type_: str) -> str:
        return re.sub(r"^\w+(?=\(|$)", lambda name: self.spellings.get(name[0].lower(), name[0]), type_)


def _always(_old: str, _new: str) -> bool:
    return True


def _widens(old: str, new: str) -> bool:
    return retyping(old, new) is Retyping.WIDENING


def _lengthens_text(old: str, new: str) -> bool:
    return both_text(old, new) and _widens(old, new)


def _in_redshift(old: str, new: str) -> bool:
    """A VARCHAR without a length is 256 long there, so the new length must be given."""
    varying = {type_name(old), type_name(new)} <= {"varchar", "character varying"}
    return varying and "(" in new and _widens(old if "(" in old else "varchar(256)", new)


def _in_snowflake(old: str, new: str) -> bool:
    exact = {type_name(old), type_name(new)} <= {*_DECIMALS, *_INTEGERS}
    return _scale(old) == _scale(new) if exact else _lengthens_text(old, new)


def _in_bigquery(old: str, new: str) -> bool:
    ranks = [rank for type_ in (old, new) for rank, names in enumerate(_BIGQUERY_NUMBERS) if type_name(type_) in names]
    if len(ranks) == 2 and ranks[0] < ranks[1]:
        return not type_sizes(new)
    return type_name(old) == type_name(new) and _widens(old, new)


def _in_databricks(old: str, new: str) -> bool:
    names = {type_name(old), type_name(new)}
    alike = names <= {*_INTEGERS, "long"} or (names == {"decimal"} and bool(type_sizes(new)))
    return _widens(old, new) if alike else (type_name(old), type_name(new)) == ("date", "timestamp_ntz")


def _in_trino(old: str, new: str) -> bool:
    pair = (type_name(old), type_name(new))
    if pair == ("decimal", "decimal"):
        return _scale(old) == _scale(new) and _widens(old, new)
    return pair in (("int", "bigint"), ("integer", "bigint"), ("real", "double")) or _lengthens_text(old, new)


def _scale(type_: str) -> int:
    sizes = type_sizes(type_)
    return sizes[1] if len(sizes) > 1 else 0


_DEPENDENT_VIEWS = "It fails while a view reads the column: drop such views first, and make them again afterwards."
_COLUMN_MAPPING = "A Delta table needs `delta.columnMapping.mode` set to `name`, which older readers cannot follow."
_ALL = (Kind.RENAME, Kind.DROP, Kind.RETYPE)

WAREHOUSES = {
    warehouse.dialect.name: warehouse
    for warehouse in (
        Warehouse(
            DIALECTS["bigquery"],
            "BigQuery",
            _in_bigquery,
            longest_name=300,
            as_text="TO_JSON_STRING({})",
            spellings={"float": "float64", "double": "float64", "text": "string", "varchar": "string"},
            cautions=dict.fromkeys(_ALL, "It fails for a column that the table is partitioned or clustered by."),
        ),
        Warehouse(
            DIALECTS["databricks"],
            "Databricks",
            _in_databricks,
            set_type="TYPE",
            as_text="CAST({} AS STRING)",
            spellings={"numeric": "decimal", "number": "decimal", "text": "string", "int64": "bigint"},
            cautions={
                Kind.RENAME: _COLUMN_MAPPING,
                Kind.DROP: _COLUMN_MAPPING,
                Kind.RETYPE: "A Delta table needs `delta.enableTypeWidening`, which older readers cannot follow.",
            },
        ),
        Warehouse(
            DIALECTS["duckdb"],
            "DuckDB",
            _always,
            transactional=True,
            spellings={"number": "decimal", "float64": "double"},
            cautions=dict.fromkeys(_ALL, "It can fail while an index or a foreign key depends on the table."),
        ),
        Warehouse(
            DIALECTS["postgres"],
            "PostgreSQL",
            _always,
            name_parts=2,
            longest_name=63,
            transactional=True,
            as_text="CAST({} AS text)",
            spellings={
                "datetime": "timestamp",
                "double": "double precision",
                "float64": "double precision",
                "int64": "bigint",
                "number": "numeric",
                "string": "varchar",
            },
            cautions={Kind.DROP: _DEPENDENT_VIEWS, Kind.RETYPE: _DEPENDENT_VIEWS},
        ),
        Warehouse(
            DIALECTS["redshift"],
            "Redshift",
            _in_redshift,
            set_type="TYPE",
            name_parts=2,
            longest_name=127,
            cautions={
                Kind.DROP: "It fails for a distribution key or a sort key, and while a view reads the column.",
                Kind.RETYPE: "It fails within a transaction, and for a column with a default or a key.",
            },
        ),
        Warehouse(DIALECTS["snowflake"], "Snowflake", _in_snowflake),
        Warehouse(
            DIALECTS["trino"],
            "Trino",
            _in_trino,
            longest_name=128,
            spellings={"string": "varchar", "text": "varchar", "numeric": "decimal", "int64": "bigint"},
            cautions=dict.fromkeys(_ALL, "It depends on the table's connector, and not all of them can do this."),
        ),
    )
}


def warehouse_of(platform: str) -> Warehouse | None:
    return None if platform.lower() in _WITH_OTHER_DDL else WAREHOUSES.get(dialect_of(platform) or "")
