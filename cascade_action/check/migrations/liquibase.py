"""The operations of a Liquibase changelog in XML, YAML or JSON. Formatted SQL is read as any SQL is."""

import re
from collections.abc import Iterator, Mapping

from cascade_action.check.migrations import operations as ops
from cascade_action.model.change import Change
from cascade_action.model.schema import Column
from cascade_action.repair.migrations import Migrations
from cascade_action.repair.migrations.changelog_elements import UNREADABLE, ChangelogElement, parsed_changelog

_NO_CHANGE = re.compile(
    r"(?:create|drop)Index|(?:add|drop|dropAll)(?:PrimaryKey|ForeignKeyConstraints?|UniqueConstraint|DefaultValue)"
    r"|(?:add|drop)CheckConstraint|addAutoIncrement|addLookupTable|(?:create|alter|drop|rename)Sequence|tagDatabase"
    r"|set(?:Table|Column)Remarks|(?:create|drop)(?:Procedure|Function|Trigger)|insert|loadData|output|empty|stop"
    r"|comment|rollback|preConditions|validCheckSum"
)
_PROGRAMS = ("update", "delete", "loadUpdateData", "customChange", "executeCommand", "modifySql")
_PROPERTY = re.compile(r"\$\{([^}]+)\}")


def liquibase_operations(path: str, migrations: Migrations, database: str) -> list[ops.Operation]:
    """`database` is Liquibase's name for the dialect, if that is known."""
    try:
        root = parsed_changelog(path, migrations.files[path])
    except UNREADABLE as error:
        return [ops.Unjudged(1, f"cannot be read as a changelog: {error}")]
    stated = [each.settings for each in root.all("property") if _is_for(each, database)]
    properties = {each["name"]: each["value"] for each in reversed(stated) if each.keys() >= {"name", "value"}}
    found: list[ops.Operation] = []
    for change in (each for changeset in root.all("changeSet") for each in _changes(changeset, database)):
        _fill_in(change, properties)
        try:
            found += _operations(change, path, migrations)
        except KeyError as error:
            found.append(ops.Unjudged(change.line, f"has a {change.kind} without {error.args[0]}"))
    return found


def _changes(changeset: ChangelogElement, database: str) -> Iterator[ChangelogElement]:
    if _is_for(changeset, database) and changeset.settings.get("ignore", "").lower() != "true":
        for child in changeset.children:
            listed = child.children if child.kind == "changes" else [child]
            yield from (each for each in listed if _is_for(each, database))


def _is_for(element: ChangelogElement, database: str) -> bool:
    named = element.settings.get("dbms", "all").lower().replace(",", " ").split()
    wanted = [name for name in named if not name.startswith("!")]
    # Liquibase takes MariaDB for a MySQL.
    own = {database, "all", *(["mysql"] if database == "mariadb" else [])}
    return not database or (f"!{database}" not in named and (not wanted or not own.isdisjoint(wanted)))


def _fill_in(element: ChangelogElement, properties: Mapping[str, str]) -> None:
    def filled(text: str) -> str:
        return _PROPERTY.sub(lambda found: properties.get(found[1], found[0]), text)

    element.text, element.settings = filled(element.text), {key: filled(v) for key, v in element.settings.items()}
    for child in element.children:
        _fill_in(child, properties)


def _operations(change: ChangelogElement, path: str, migrations: Migrations) -> Iterator[ops.Operation]:
    line, given = change.line, change.settings
    columns = [each.settings for each in change.all("column")]
    match change.kind:
        case "createTable":
            listed = tuple(Column(each["name"], each.get("type", "")) for each in columns)
            yield ops.CreateTable(line, _table(given, "tableName"), listed)
        case "dropTable" | "dropView":
            yield ops.DropTable(line, _table(given, "viewName", "tableName"))
        case "renameTable" | "renameView":
            old, new = _table(given, "oldViewName", "oldTableName"), _table(given, "newViewName", "newTableName")
            yield ops.RenameTable(line, old, new)
        case "createView":
            query = given.get("selectQuery", change.text).strip()
            verb = "create or replace" if given.get("replaceIfExists", "").lower() == "true" else "create"
            is_whole = query.lower().startswith("create")
            yield ops.RunSql(line, query if is_whole else f"{verb} view {_table(given, 'viewName')} as {query}")
        case "sql":
            yield ops.RunSql(line, given.get("sql", change.text))
        case "sqlFile":
            if not migrations.changelogs.included(path, change.kind, given):
                yield ops.Unjudged(line, f"runs {given['path']}, which is not in the repository")
        case kind if kind in _PROGRAMS:
            yield ops.Unjudged(line, ops.RUNS_A_PROGRAM)
        case kind if changes := list(_of_columns(kind, given, columns)):
            yield from (ops.AlterColumn(line, _table(given, "tableName"), each) for each in changes)
        case kind if not _NO_CHANGE.fullmatch(kind):
            yield ops.Unjudged(line, f"uses {kind}, a change that Cascade does not know")


def _of_columns(kind: str, given: Mapping[str, str], columns: list[dict[str, str]]) -> Iterator[Change]:
    match kind:
        case "addColumn":
            yield from (ops.addition(each["name"], each.get("type", "")) for each in columns)
        case "dropColumn":
            yield from map(ops.removal, [each["name"] for each in columns] or [given["columnName"]])
        case "renameColumn":
            yield ops.renaming(given["oldColumnName"], given["newColumnName"])
        case "modifyDataType":
            yield ops.new_type(given["columnName"], given["newDataType"])
        case "addNotNullConstraint" | "dropNotNullConstraint":
            yield ops.nullability(given["columnName"], kind.startswith("drop"))
        case "mergeColumns":
            yield ops.addition(given["finalColumnName"], given["finalColumnType"])
            yield from (ops.removal(given[key]) for key in ("column1Name", "column2Name"))


def _table(given: Mapping[str, str], name: str, or_else: str = "") -> str:
    return ops.qualified(given.get("schemaName"), given.get(name) or given[or_else or name])
