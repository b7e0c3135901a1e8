"""What each warehouse's ALTER TABLE can do, and how it spells names."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

from cascade_action.config.dialect_names import dialect_of
from cascade_action.detect import both_text, retyping
from cascade_action.model.change import Kind, Retyping
from cascade_action.plan.column_types import type_name, type_sizes
from cascade_action.sql.dialects import DIALECTS, Dialect

# The platform tells how their queries are written, but not which DDL a table takes.
_WITH_OTHER_DDL = ("athena", "cockroachdb", "fabric-onelake", "fabricspark", "hive", "presto", "spark")
_DECIMALS = ("number", "numeric", "decimal", "dec")
_INTEGERS = ("tinyint", "byteint", "smallint", "int", "integer", "bigint", "int64")
_ORACLE_SIZED = ("number", "varchar2", "nvarchar2", "varchar", "raw")
_BIGQUERY_NUMBERS = (_INTEGERS, ("numeric", "decimal"), ("bignumeric", "bigdecimal"), ("float64", "float"))


class Reach(IntEnum):
    """The outermost part of a table's name that a move changes."""

    NAME = 0
    SCHEMA = 1
    DATABASE = 2


@dataclass(frozen=True)
class Warehouse:
    dialect: Dialect
    title: str
    retypes_in_place: Callable[[str, str], bool]  # from the first type to the second
    rename_column: str = "ALTER TABLE {table} RENAME COLUMN {old} TO {new}"
    add_column: str = "ADD COLUMN {column} {type}"
    retype_column: str = "ALTER COLUMN {column} SET DATA TYPE {type}"
    drop_view: str = "DROP VIEW IF EXISTS {view}"
    rename_table: str = "ALTER TABLE {table} RENAME TO {name}"  # `{moved}` is the whole new name
    rename_reaches: Reach = Reach.NAME
    change_schema: str = ""  # where a statement of its own does that
    retypes_by_cast: bool = False  # it takes `USING`
    has_untyped_containers: bool = False  # a bare ARRAY is a whole type
    names_database: bool = True  # DDL may name a table's database, where the dialect has one
    longest_name: int = 255  # bytes
    transactional: bool = False
    as_text: str = "{}"  # makes a value of any type comparable
    spellings: Mapping[str, str] = field(default_factory=dict)  # for other warehouses' names of types
    cautions: Mapping[Kind, str] = field(default_factory=dict)
    refusals: Mapping[Kind, str] = field(default_factory=dict)  # why a kind of change gets no DDL
    views_refuse: tuple[Kind, ...] = ()  # what fails while a view reads the column
    view_binds: Callable[[str], bool] = lambda _: True  # whether a view of this definition, in lower case, does that
    remakes_views: bool = False  # the script can drop those and make them again

    def identifier(self, name: str) -> str:
        """A name from the catalog, as SQL."""
        keeps_case = self.dialect.quotes_keep_case
        stored = self.dialect.stored(name) if keeps_case else name
        if not self.dialect.needs_quotes(stored if keeps_case else name.lower()):
            return name
        return self.dialect.quoted(stored)

    def relation(self, dotted: str) -> str:
        parts = self.dialect.name_parts if self.names_database else 2
        return ".".join(map(self.identifier, dotted.split(".")[-parts:]))

    def renaming(self, table: str, old: str, new: str) -> str:
        """The statement. sp_rename takes the column in one string and its new name, with no quotes, in another."""
        relation, column = self.relation(table), self.identifier(old)
        strings = {"path": _string(f"{relation}.{column}"), "name": _string(new)}
        return self.rename_column.format(table=relation, old=column, new=self.identifier(new), **strings)

    def moving(self, statement: str, old: str, new: str) -> str:
        """`rename_table` or `change_schema`, filled in."""
        *_, schema, name = "", *new.split(".")
        names = {"table": self.relation(old), "moved": self.relation(new), "name": self.identifier(name)}
        strings = {"path": _string(names["table"]), "name_string": _string(name)}
        return statement.format(schema=schema and self.identifier(schema), **names, **strings)

    def spelled(self, type_: str) -> str:
        return re.sub(r"^\w+(?=\(|$)", lambda name: self.spellings.get(name[0].lower(), name[0]), type_)


def _string(text: str) -> str:
    return "N'" + text.replace("'", "''") + "'"


def _never(_old: str, _new: str) -> bool:
    return False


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


def _in_oracle(old: str, new: str) -> bool:
    """Any other change needs an empty column."""
    if type_name(old) != type_name(new) or not type_sizes(old) or not type_sizes(new):
        return False
    return type_sizes(new)[0] > type_sizes(old)[0] and _scale(old) == _scale(new) and type_name(old) in _ORACLE_SIZED


def _in_clickhouse(old: str, new: str) -> bool:
    """NULL is a part of the type there, and a column that holds one cannot be given a type without it."""
    return bool(old) and ("nullable(" in new.lower() or "nullable(" not in old.lower())


def _scale(type_: str) -> int:
    sizes = type_sizes(type_)
    return sizes[1] if len(sizes) > 1 else 0


_DEPENDENT_VIEWS = "It fails while a view that the catalog does not know reads the column."
_COLUMN_MAPPING = "A Delta table needs `delta.columnMapping.mode` set to `name`, which older readers cannot follow."
_ALL = (Kind.RENAME, Kind.DROP, Kind.RETYPE)
_TO_WHOLE_NAME = "ALTER TABLE {table} RENAME TO {moved}"
_RENAME_TABLE = "RENAME TABLE {table} TO {moved}"
_VIEWS_STAY = "Views that read the table keep its old name, and fail unless the compatibility view is there."
_RESTATES_COLUMN = "its statement restates the whole column, and would drop {}, which the catalog may not show"
_DEPENDS_ON_FORMAT = (
    "ALTER TABLE changes only the metadata there, so by the table's file format it may fail, "
    "or leave the column empty or with another's values"
)

_DATABRICKS = Warehouse(
    DIALECTS["databricks"],
    "Databricks",
    _in_databricks,
    retype_column="ALTER COLUMN {column} TYPE {type}",
    rename_table=_TO_WHOLE_NAME,
    rename_reaches=Reach.SCHEMA,
    as_text="CAST({} AS STRING)",
    spellings={"numeric": "decimal", "number": "decimal", "text": "string", "int64": "bigint"},
    cautions={
        Kind.RENAME: _COLUMN_MAPPING,
        Kind.DROP: _COLUMN_MAPPING,
        Kind.RETYPE: "A Delta table needs `delta.enableTypeWidening`, which older readers cannot follow.",
        Kind.MOVE_TABLE: f"Only Unity Catalog takes a table to another schema. {_VIEWS_STAY}",
    },
)
_MYSQL = Warehouse(
    DIALECTS["mysql"],
    "MySQL",
    _never,
    rename_table=_RENAME_TABLE,
    rename_reaches=Reach.SCHEMA,
    longest_name=64,
    as_text="HEX({})",
    cautions={
        Kind.RENAME: "It needs MySQL 8.0 or MariaDB 10.5, and breaks the views that read the column.",
        Kind.DROP: "It also takes the column out of its indexes, and fails for one in a foreign key.",
        Kind.MOVE_TABLE: f"Grants do not follow, and a table with triggers cannot leave its schema. {_VIEWS_STAY}",
    },
    refusals={Kind.RETYPE: _RESTATES_COLUMN.format("its NOT NULL, default, comment or AUTO_INCREMENT")},
)
_SQLSERVER = Warehouse(
    DIALECTS["sqlserver"],
    "SQL Server",
    _never,
    rename_column="EXEC sp_rename {path}, {name}, 'COLUMN'",
    add_column="ADD {column} {type} NULL",
    rename_table="EXEC sp_rename {path}, {name_string}",
    change_schema="ALTER SCHEMA {schema} TRANSFER {table}",
    names_database=False,
    longest_name=128,
    views_refuse=_ALL,
    view_binds=lambda sql: "schemabinding" in sql,
    cautions={
        Kind.RENAME: "It fails while a computed column, a check or a schema-bound view reads the column.",
        Kind.DROP: "It fails while a default, an index or a constraint depends on the column.",
        Kind.MOVE_TABLE: f"A transfer to another schema drops the table's permissions. {_VIEWS_STAY}",
    },
    refusals={Kind.RETYPE: _RESTATES_COLUMN.format("its NOT NULL or collation")},
)

WAREHOUSES = {
    warehouse.dialect.name: warehouse
    for warehouse in (
        _MYSQL,
        replace(_MYSQL, dialect=DIALECTS["mariadb"], title="MariaDB"),
        _SQLSERVER,
        replace(_SQLSERVER, dialect=DIALECTS["fabric"], title="Fabric"),
        replace(
            _SQLSERVER, dialect=DIALECTS["synapse"], title="Synapse", rename_table="RENAME OBJECT {table} TO {name}"
        ),
        Warehouse(
            DIALECTS["athena"],
            "Athena",
            _never,
            refusals=dict.fromkeys(_ALL, _DEPENDS_ON_FORMAT)
            | {Kind.MOVE_TABLE: "only an Iceberg table can be renamed"},
        ),
        Warehouse(
            DIALECTS["hive"],
            "Hive",
            _never,
            rename_table=_TO_WHOLE_NAME,
            rename_reaches=Reach.SCHEMA,
            cautions={Kind.MOVE_TABLE: f"The files of a managed table may move too. {_VIEWS_STAY}"},
            refusals=dict.fromkeys(_ALL, _DEPENDS_ON_FORMAT),
        ),
        Warehouse(
            DIALECTS["bigquery"],
            "BigQuery",
            _in_bigquery,
            longest_name=300,
            as_text="TO_JSON_STRING({})",
            spellings={"float": "float64", "double": "float64", "text": "string", "varchar": "string"},
            cautions=dict.fromkeys(_ALL, "It fails for a column that the table is partitioned or clustered by.")
            | {Kind.MOVE_TABLE: f"It fails for an external table, and while rows are streamed in. {_VIEWS_STAY}"},
        ),
        Warehouse(
            DIALECTS["clickhouse"],
            "ClickHouse",
            _in_clickhouse,
            retype_column="MODIFY COLUMN {column} {type}",
            views_refuse=(Kind.DROP,),
            view_binds=lambda sql: "materialized view" in sql,
            rename_table=_RENAME_TABLE,
            rename_reaches=Reach.SCHEMA,
            cautions=dict.fromkeys(_ALL, "It fails for a column in the table's keys. On a cluster, add ON CLUSTER.")
            | {Kind.MOVE_TABLE: f"On a cluster, add ON CLUSTER. {_VIEWS_STAY}"},
        ),
        _DATABRICKS,
        replace(
            _DATABRICKS,
            dialect=DIALECTS["spark"],
            title="Spark",
            rename_reaches=Reach.NAME,
            cautions={
                kind: f"It needs a format such as Delta or Iceberg. {_DATABRICKS.cautions[kind]}" for kind in _ALL
            }
            | {Kind.MOVE_TABLE: _VIEWS_STAY},
        ),
        Warehouse(
            DIALECTS["oracle"],
            "Oracle",
            _in_oracle,
            add_column="ADD ({column} {type})",
            retype_column="MODIFY ({column} {type})",
            drop_view="DROP VIEW {view}",
            longest_name=128,
            cautions=dict.fromkeys(
                _ALL, "It makes the views and PL/SQL that read the column invalid until they compile."
            )
            | {Kind.MOVE_TABLE: _VIEWS_STAY},
        ),
        Warehouse(
            DIALECTS["duckdb"],
            "DuckDB",
            _always,
            transactional=True,
            spellings={"number": "decimal", "float64": "double"},
            cautions=dict.fromkeys(_ALL, "It can fail while an index or a foreign key depends on the table.")
            | {Kind.MOVE_TABLE: f"It can fail while an index or a foreign key depends on the table. {_VIEWS_STAY}"},
        ),
        Warehouse(
            DIALECTS["postgres"],
            "PostgreSQL",
            _always,
            names_database=False,
            change_schema="ALTER TABLE {table} SET SCHEMA {schema}",
            retypes_by_cast=True,
            views_refuse=(Kind.DROP, Kind.RETYPE),
            remakes_views=True,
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
            cautions={
                Kind.DROP: _DEPENDENT_VIEWS,
                Kind.RETYPE: _DEPENDENT_VIEWS,
                Kind.MOVE_TABLE: "Views follow the table, but the bodies of functions keep its old name.",
            },
        ),
        Warehouse(
            DIALECTS["redshift"],
            "Redshift",
            _in_redshift,
            retype_column="ALTER COLUMN {column} TYPE {type}",
            names_database=False,
            longest_name=127,
            views_refuse=(Kind.DROP, Kind.RETYPE),
            view_binds=lambda sql: "no schema binding" not in sql,
            cautions={
                Kind.DROP: "It fails for a distribution key or a sort key, and while a view reads the column.",
                Kind.RETYPE: "It fails within a transaction, and for a column with a default or a key.",
                Kind.MOVE_TABLE: "Late-binding views keep the table's old name.",
            },
        ),
        Warehouse(
            DIALECTS["snowflake"],
            "Snowflake",
            _in_snowflake,
            has_untyped_containers=True,
            rename_table=_TO_WHOLE_NAME,
            rename_reaches=Reach.DATABASE,
            cautions={Kind.MOVE_TABLE: _VIEWS_STAY},
        ),
        Warehouse(
            DIALECTS["trino"],
            "Trino",
            _in_trino,
            longest_name=128,
            spellings={"string": "varchar", "text": "varchar", "numeric": "decimal", "int64": "bigint"},
            rename_table=_TO_WHOLE_NAME,
            rename_reaches=Reach.SCHEMA,
            cautions=dict.fromkeys(
                (*_ALL, Kind.MOVE_TABLE), "It depends on the table's connector, and not all of them can do this."
            ),
        ),
    )
}


def warehouse_of(platform: str) -> Warehouse | None:
    return None if platform.lower() in _WITH_OTHER_DDL else WAREHOUSES.get(dialect_of(platform) or "")
