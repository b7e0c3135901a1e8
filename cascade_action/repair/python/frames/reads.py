"""The calls that read a table by its name."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from cascade_action.repair.python.code.module import PythonModule
from cascade_action.sql.source_map import Span

# A file without any of these has no such call.
SIGNS = re.compile(r"spark|sqlcontext|feast|read_sql_table|scan_table|scan_iceberg|to_polars|\.pl\(")

Argument = tuple[int | None, tuple[str, ...]]  # its position, and its keywords

_SPARK = re.compile(r"(?i:(?:\w*_)?(?:spark_?(?:session|sess)?|(?:sql|hive)_?context))|\w*(?:Spark|Databricks)Session")
_TABLE_OPTIONS = ("table", "dbtable")
_WHOLE_NAME: tuple[Argument, ...] = ((None, ("table", "table_ref")),)
_IN_PARTS: tuple[Argument, ...] = ((None, ("database",)), (None, ("schema",)), (None, ("table",)))
_FEAST_SOURCES = {
    **dict.fromkeys(("BigQuery", "Spark", "PostgreSQL", "Trino", "MsSqlServer", "Clickhouse"), _WHOLE_NAME),
    **dict.fromkeys(("Snowflake", "Redshift"), _IN_PARTS),
    "Athena": _IN_PARTS[::2],
}


class Library(Enum):
    SPARK = "Spark"
    POLARS = "Polars"
    PANDAS = "pandas"
    FEAST = "Feast"


@dataclass(frozen=True, eq=False)
class NamedRead:
    library: Library
    node: ast.Call  # that gives the frame or the source
    naming: ast.Call  # that gets the name: `node`, or a call within it
    parts: tuple[Argument, ...]  # of the name, the table last
    needs_schema: bool = False  # as the schema of a bare name is in options that are not followed
    takes_dotted_table: bool = False  # whose parts then stand in for the other arguments


@lru_cache(maxsize=64)
def reads_in(module: PythonModule) -> dict[Span, NamedRead]:
    """A module's reads by name, by the place of the call that gets the name."""
    if not SIGNS.search(module.code.lower()):
        return {}
    sessions = set(_sessions(module))
    calls = (node for node in module.nodes if isinstance(node, ast.Call))
    return {module.span(read.naming): read for call in calls if (read := _read(call, sessions))}


@lru_cache(maxsize=64)
def parents_in(module: PythonModule) -> dict[ast.AST, ast.AST]:
    return {child: node for node in module.nodes for child in ast.iter_child_nodes(node)}


def name_of(node: ast.AST) -> str:
    """The last part of a name, or of what is called: `table` for `spark.read.table(x)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def string_of(node: ast.AST | None) -> str:
    """The text of one plain literal; empty for any other node."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def keyword_of(call: ast.Call, *names: str | None) -> ast.expr | None:
    """The value of the first of these keywords that a call has. The name None stands for `**`."""
    return next((each.value for each in call.keywords if each.arg in names), None)


def chain_of(node: ast.AST) -> Iterator[ast.AST]:
    """`a.b().c`, `a.b()`, `a.b` and `a`."""
    yield node
    while isinstance(node, ast.Call | ast.Attribute):
        yield (node := node.func if isinstance(node, ast.Call) else node.value)


def _sessions(module: PythonModule) -> Iterator[str]:
    """The variables that hold Spark's session under some other name."""
    for node in module.nodes:
        if isinstance(node, ast.arg) and node.annotation and _SPARK.fullmatch(name_of(node.annotation)):
            yield node.arg
        elif isinstance(node, ast.Assign) and any(
            name_of(each).endswith("SparkSession") for each in chain_of(node.value)
        ):
            yield from map(name_of, node.targets)


def _read(call: ast.Call, sessions: set[str]) -> NamedRead | None:
    name = name_of(call)
    if name.endswith("Source") and (parts := _FEAST_SOURCES.get(name.removesuffix("Source"))):
        return NamedRead(Library.FEAST, call, call, parts, takes_dotted_table=name == "RedshiftSource")
    if name == "read_sql_table":
        return NamedRead(Library.PANDAS, call, call, ((2, ("schema",)), (0, ("table_name",))))
    return _of_polars(call) or (_of_spark(call, sessions) if name in ("table", "load", "jdbc") else None)


def _of_polars(call: ast.Call) -> NamedRead | None:
    name, first = name_of(call), (*call.args, keyword_of(call, "source"))[0]
    if name == "scan_table":  # of Unity Catalog
        parts = ((0, ("catalog_name",)), (1, ("namespace",)), (2, ("table_name",)))
        return NamedRead(Library.POLARS, call, call, parts)
    if name == "scan_iceberg" and keyword_of(call, "catalog"):
        return NamedRead(Library.POLARS, call, call, ((0, ("source",)),))
    table = first if name == "scan_iceberg" else getattr(call.func, "value", None)
    kinds = (("scan_iceberg", "load_table"), ("to_polars", "load_table"), ("pl", "table"))  # PyIceberg's, and DuckDB's
    if isinstance(table, ast.Call) and (name, name_of(table)) in kinds:
        return NamedRead(Library.POLARS, call, table, ((0, ("identifier", "table_name")),))
    return None


def _of_spark(call: ast.Call, sessions: set[str]) -> NamedRead | None:
    name, chain = name_of(call), list(chain_of(call.func))[1:]
    readers = [index + 1 for index, each in enumerate(chain) if name_of(each) in ("read", "readStream")]
    owner = "".join(map(name_of, chain[readers[0] if readers else 0 :][:1]))
    is_built = owner in ("getOrCreate", "getActiveSession", "active") and any(_SPARK.match(name_of(e)) for e in chain)
    if not (owner and (is_built or owner in sessions or _SPARK.fullmatch(owner))):
        return None
    if name == "table":
        return NamedRead(Library.SPARK, call, call, ((0, ("tableName",)),))
    if name == "jdbc":
        return NamedRead(Library.SPARK, call, call, ((1, ("table",)),), needs_schema=True)
    steps = [each for each in chain if isinstance(each, ast.Call)]
    for step in (call, *steps):
        option = string_of(step.args[0]).lower() if step.args else ""
        if name_of(step) == "option" and option in _TABLE_OPTIONS:
            return NamedRead(Library.SPARK, call, step, ((1, ("value",)),), needs_schema=True)
        if keyword_of(step, *_TABLE_OPTIONS):
            return NamedRead(Library.SPARK, call, step, ((None, _TABLE_OPTIONS),), needs_schema=True)
    formats = {string_of(step.args[0]) for step in steps if name_of(step) == "format" and step.args}
    is_by_name = not formats.isdisjoint(("bigquery", "iceberg"))
    return NamedRead(Library.SPARK, call, call, ((0, ("path",)),), needs_schema=True) if is_by_name else None
