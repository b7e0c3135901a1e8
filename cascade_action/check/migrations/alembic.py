"""The operations of an Alembic revision, from the calls that its `upgrade` functions make."""

import re
import sys
from collections.abc import Iterator

from cascade_action.check.migrations import operations as ops
from cascade_action.check.migrations.ddl_kinds import is_only_a_cast
from cascade_action.check.migrations.python_code import HelperModules, MigrationCode
from cascade_action.check.migrations.python_values import (
    LibraryCall,
    LocalFunction,
    NotReadable,
    Symbol,
    parts_of,
)
from cascade_action.model.change import Change, Kind
from cascade_action.model.schema import Column

_UPGRADE = re.compile(r"upgrade(?:_\w+)?")
_MARK = re.compile(r"^(?:revision, )?down_revision\b|^(?:from|import) alembic\b(?s:.*)^def upgrade\w*\(", re.MULTILINE)
_NO_CHANGE = re.compile(
    r"(?:create|drop)_(?:index|constraint|\w+_constraint|foreign_key|primary_key|table_comment)"
    r"|f|get_bind|get_context|batch_alter_table|bulk_insert|inline_literal"
)
_RUNS_SQL = ("execute", "executemany", "exec_driver_sql", "scalar", "scalars")
_WRITES = ("drop_all", "Session", "run_async")
_STARTS_A_PROGRAM = re.compile(r"builtins\.(?:exec|eval|getattr|map|__import__)$|os\.system|subprocess\.|importlib\.")
_LIBRARIES = frozenset({"alembic", "sqlalchemy", "builtins", "structlog", *sys.stdlib_module_names})
_TYPES = {  # SQLAlchemy's generic types, and those that are named as in SQL
    **dict.fromkeys(("String", "Unicode", "AutoString"), "varchar"),
    **dict.fromkeys(("Text", "UnicodeText"), "text"),
    "BigInteger": "bigint",
    "SmallInteger": "smallint",
    "DateTime": "timestamp",
    "Double": "double precision",
    **{name: name.lower() for name in ("Integer", "Numeric", "Boolean", "Date", "Time", "Interval", "Uuid")},
}


def is_revision(text: str) -> bool:
    return _MARK.search(text) is not None


def alembic_operations(path: str, modules: HelperModules, database: str) -> list[ops.Operation]:
    try:
        code = MigrationCode(path, modules, database)
        upgrades = {name: each for name, each in code.variables.items() if _UPGRADE.fullmatch(name)}
        calls = _calls_of(code, upgrades)
        # The result of such a call is only an argument, as a column's type or default is.
        nested = {id(part) for call in calls for part in parts_of([*call.arguments, *call.keywords.values()])}
    except NotReadable as error:
        return [ops.Unjudged(1, str(error))]
    return [each for call in calls for each in _operations(call, id(call) in nested)]


def _calls_of(code: MigrationCode, upgrades: dict[str, object]) -> list[LibraryCall]:
    """With several databases, `upgrade(engine_name)` only chooses among `upgrade_NAME`; else those are its helpers."""
    main = upgrades.get("upgrade")
    if isinstance(main, LocalFunction) and main.node.args.args and len(upgrades) > 1:
        del upgrades["upgrade"]
    elif main:
        upgrades = {"upgrade": main}
    functions = [each for each in upgrades.values() if isinstance(each, LocalFunction)]
    if not functions:
        raise NotReadable("has no `upgrade` function that Cascade can read")
    for function in functions:
        code.follow(function, (), {})
    return code.calls


def _operations(call: LibraryCall, is_argument: bool) -> Iterator[ops.Operation]:
    try:
        found = list(_of_call(call, is_argument))
    except NotReadable as error:
        found = [ops.Unjudged(call.line, str(error))]
    return iter(found if call.is_certain else map(ops.in_doubt, found))


def _of_call(call: LibraryCall, is_argument: bool) -> Iterator[ops.Operation]:
    callee, batch = call.callee, call.callee.owner
    if batch and batch.name == "batch_alter_table":
        yield from _of_table(call, _table(batch, 1), 0)
    elif callee.path.startswith("alembic.op.") and not batch:
        yield from _of_op(call)
    elif call.name in _RUNS_SQL and call.arguments:
        yield from _of_sql(call)
    elif callee.package not in _LIBRARIES:
        is_of_log = re.search(r"(?i)\blog(?:ger|ging)?\.|get_?logger", callee.path + (batch.name if batch else ""))
        is_class = call.name[:1].isupper()
        given = parts_of([*call.arguments, *call.keywords.values()])
        if any(map(_reaches_database, given)) or not (is_argument or is_class or is_of_log):
            raise NotReadable(f"calls {call.name}, which Cascade cannot follow")
    elif _STARTS_A_PROGRAM.match(callee.path) or _writes(call):
        raise NotReadable(ops.RUNS_A_PROGRAM)


def _of_op(call: LibraryCall) -> Iterator[ops.Operation]:
    match call.name:
        case "create_table":
            columns = [each for each in call.arguments if isinstance(each, LibraryCall) and each.name == "Column"]
            yield ops.CreateTable(call.line, _table(call), tuple(map(_column, columns)))
        case "drop_table":
            yield ops.DropTable(call.line, _table(call))
        case "rename_table":
            new = ops.qualified(call.text(None, "schema", default=""), call.text(1, "new_table_name"))
            yield ops.RenameTable(call.line, _table(call), new)
        case "add_column" | "drop_column" | "alter_column":
            yield from _of_table(call, _table(call), 1)
        case _:
            yield from _of_table(call, "", 1)


def _of_table(call: LibraryCall, table: str, first: int) -> Iterator[ops.Operation]:
    """For what `op` and a batch have in common. `first` is the place of the argument after the table."""
    changes: list[Change] = []
    if call.name == "execute":
        yield from _of_sql(call)
    elif call.name == "add_column":
        column = call.argument(first, "column")
        if isinstance(column, LibraryCall) and isinstance(column.argument(0, "name"), str):
            changes.append(ops.addition(column.text(0, "name"), _column(column).type))
    elif call.name == "drop_column":
        changes.append(ops.removal(call.text(first, "column_name")))
    elif call.name == "alter_column":
        changes += _alterations(call, call.text(first, "column_name"))
    elif not _NO_CHANGE.fullmatch(call.name):
        raise NotReadable(f"calls {call.name}, an operation that Cascade does not know")
    for change in changes:
        is_open = change.kind is Kind.RETYPE and not change.to
        yield (
            ops.unknown_type(call.line, table, change.column) if is_open else ops.AlterColumn(call.line, table, change)
        )


def _alterations(call: LibraryCall, column: str) -> Iterator[Change]:
    if (kind := call.argument(None, "type_")) is not None:
        is_cast = is_only_a_cast(call.text(None, "postgresql_using", default=column), column)
        yield ops.new_type(column, _type(kind)) if is_cast else ops.other_values(column, _type(kind))
    if isinstance(nullable := call.argument(None, "nullable"), bool):
        yield ops.nullability(column, nullable)
    if (new := call.text(None, "new_column_name", "name", default=column)) != column:
        yield ops.renaming(column, new)


def _of_sql(call: LibraryCall) -> Iterator[ops.Operation]:
    sql = call.argument(0, "sqltext", "statement")
    while isinstance(sql, LibraryCall) and sql.callee.owner and sql.name in ("bindparams", "execution_options"):
        sql = sql.callee.owner
    if isinstance(sql, LibraryCall) and sql.name in ("text", "DDL"):
        sql = sql.argument(0, "text", "statement")
    if isinstance(sql, str):
        yield ops.RunSql(call.line, sql)
    elif update := _update_as_sql(sql):
        yield ops.RunSql(call.line, update)
    elif not _only_reads_or_adds(sql):
        is_built = isinstance(sql, LibraryCall) and sql.callee.package == "sqlalchemy"
        raise NotReadable(ops.RUNS_A_PROGRAM if is_built else "runs SQL whose text Cascade cannot work out")


def _chain(statement: object) -> Iterator[LibraryCall]:
    """The calls of `table.update().values()`, the last first."""
    while isinstance(statement, LibraryCall):
        yield statement
        statement = statement.callee.owner


def _update_as_sql(statement: object) -> str:
    """An UPDATE of the same columns as one that SQLAlchemy builds; empty if those are not known."""
    calls = list(_chain(statement))
    update = next((each for each in calls if each.name == "update"), None)
    table = update and (update.callee.owner or update.argument(0, "table"))
    values = [each for each in calls if each.name == "values"]
    if not (isinstance(table, LibraryCall) and table.name.lower() == "table" and len(values) == 1):
        return ""
    if values[0].arguments or values[0].is_spread:
        return ""
    name = ops.qualified(table.text(None, "schema", default=""), table.text(0, "name"))
    return f"update {name} set " + ", ".join(f"{column} = null" for column in values[0].keywords)


def _only_reads_or_adds(statement: object) -> bool:
    names = {call.name for call in _chain(statement)}
    is_harmless = names & {"select", "insert", "CreateSchema", "CreateSequence"}
    return bool(is_harmless) and names.isdisjoint(
        ("update", "delete", "on_conflict_do_update", "on_duplicate_key_update")
    )


def _writes(call: LibraryCall) -> bool:
    """Whether it changes tables other than by `op` or `execute`. An enum's `drop` fails while a column has the type."""
    owner = call.callee.owner
    is_operation = call.callee.package == "alembic" and call.name.startswith(("drop_", "alter_", "rename_"))
    return is_operation or call.name in _WRITES or (call.name == "drop" and owner is not None and owner.name == "Table")


def _reaches_database(value: object) -> bool:
    is_op = isinstance(value, Symbol) and value.path.startswith("alembic.op")
    return is_op or (isinstance(value, LibraryCall) and value.callee.package == "alembic" and value.name != "f")


def _table(call: LibraryCall, schema_place: int | None = None) -> str:
    return ops.qualified(call.text(schema_place, "schema", default=""), call.text(0, "table_name", "old_table_name"))


def _column(call: LibraryCall) -> Column:
    name = call.argument(0, "name")
    return Column(name if isinstance(name, str) else "", _type(call.argument(1, "type_")))


def _type(value: object) -> str:
    """Empty if it is not known."""
    if isinstance(value, Symbol):
        value = LibraryCall(value, (), {}, 0, True)
    if not isinstance(value, LibraryCall) or value.callee.package not in ("sqlalchemy", "sqlmodel"):
        return ""
    if value.name == "ARRAY":
        return (element := _type(value.argument(0, "item_type"))) and f"{element}[]"
    name = _TYPES.get(value.name) or (value.name.lower().replace("_", " ") if value.name.isupper() else "")
    if name in ("timestamp", "time"):
        return f"{name} with time zone" if value.argument(0, "timezone") is True else name
    sizes = [
        each for each in (value.argument(0, "length", "precision"), value.argument(1, "scale")) if each is not None
    ]
    if name in ("", "enum") or not all(isinstance(size, int) for size in sizes):
        return ""
    return f"{name}({', '.join(map(str, sizes))})" if sizes else name
