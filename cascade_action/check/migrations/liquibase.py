"""The operations of a Liquibase changelog in XML, YAML or JSON. Formatted SQL is read as any SQL is."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from xml.parsers import expat

from cascade_action.check.migrations import operations as ops
from cascade_action.model.change import Change
from cascade_action.model.schema import Column
from cascade_action.repair.documents import load_text
from cascade_action.repair.migrations import Migrations
from cascade_action.sql.limits import CannotTell
from cascade_action.util.text import lossy_text

_NO_CHANGE = re.compile(
    r"(?:create|drop)Index|(?:add|drop|dropAll)(?:PrimaryKey|ForeignKeyConstraints?|UniqueConstraint|DefaultValue)"
    r"|(?:add|drop)CheckConstraint|addAutoIncrement|addLookupTable|(?:create|alter|drop|rename)Sequence|tagDatabase"
    r"|set(?:Table|Column)Remarks|(?:create|drop)(?:Procedure|Function|Trigger)|insert|loadData|output|empty|stop"
    r"|comment|rollback|preConditions|validCheckSum"
)
_PROGRAMS = ("update", "delete", "loadUpdateData", "customChange", "executeCommand", "modifySql")
_PROPERTY = re.compile(r"\$\{([^}]+)\}")


@dataclass
class _ChangelogElement:
    kind: str
    settings: dict[str, str]
    line: int
    text: str = ""
    children: list["_ChangelogElement"] = field(default_factory=list)

    def all(self, kind: str) -> Iterator["_ChangelogElement"]:
        for child in self.children:
            yield from [child] if child.kind == kind else child.all(kind)

    def table(self, *names: str, schema: str = "schemaName") -> str:
        name = next((self.settings[each] for each in names[:-1] if each in self.settings), None)
        return ops.qualified(self.settings.get(schema), name or self.settings[names[-1]])


def liquibase_operations(path: str, migrations: Migrations, database: str) -> list[ops.Operation]:
    """`database` is Liquibase's name for the dialect, if that is known."""
    try:
        root = _parsed(path, migrations.files[path])
    except (CannotTell, expat.ExpatError, LookupError, ValueError) as error:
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


def _changes(changeset: _ChangelogElement, database: str) -> Iterator[_ChangelogElement]:
    if _is_for(changeset, database) and changeset.settings.get("ignore", "").lower() != "true":
        for child in changeset.children:
            listed = child.children if child.kind == "changes" else [child]
            yield from (each for each in listed if _is_for(each, database))


def _is_for(element: _ChangelogElement, database: str) -> bool:
    named = element.settings.get("dbms", "all").lower().replace(",", " ").split()
    wanted = [name for name in named if not name.startswith("!")]
    # Liquibase takes MariaDB for a MySQL.
    own = {database, "all", *(["mysql"] if database == "mariadb" else [])}
    return not database or (f"!{database}" not in named and (not wanted or not own.isdisjoint(wanted)))


def _fill_in(element: _ChangelogElement, properties: Mapping[str, str]) -> None:
    def filled(text: str) -> str:
        return _PROPERTY.sub(lambda found: properties.get(found[1], found[0]), text)

    element.text, element.settings = filled(element.text), {key: filled(v) for key, v in element.settings.items()}
    for child in element.children:
        _fill_in(child, properties)


def _operations(change: _ChangelogElement, path: str, migrations: Migrations) -> Iterator[ops.Operation]:
    line, given = change.line, change.settings
    columns = [each.settings for each in change.all("column")]
    match change.kind:
        case "createTable":
            listed = tuple(Column(each["name"], each.get("type", "")) for each in columns)
            yield ops.CreateTable(line, change.table("tableName"), listed)
        case "dropTable" | "dropView":
            yield ops.DropTable(line, change.table("viewName", "tableName"))
        case "renameTable" | "renameView":
            old, new = change.table("oldViewName", "oldTableName"), change.table("newViewName", "newTableName")
            yield ops.RenameTable(line, old, new)
        case "createView":
            query = given.get("selectQuery", change.text).strip()
            verb = "create or replace" if given.get("replaceIfExists", "").lower() == "true" else "create"
            is_whole = query.lower().startswith("create")
            yield ops.RunSql(line, query if is_whole else f"{verb} view {change.table('viewName')} as {query}")
        case "sql":
            yield ops.RunSql(line, given.get("sql", change.text))
        case "sqlFile":
            if not migrations.changelogs.included(path, change.kind, given):
                yield ops.Unjudged(line, f"runs {given['path']}, which is not in the repository")
        case kind if kind in _PROGRAMS:
            yield ops.Unjudged(line, ops.RUNS_A_PROGRAM)
        case kind if changes := list(_of_columns(kind, given, columns)):
            yield from (ops.AlterColumn(line, change.table("tableName"), each) for each in changes)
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


def _parsed(path: str, data: bytes) -> _ChangelogElement:
    if path.lower().endswith(".xml"):
        return _of_xml(data)
    text = lossy_text(data)
    root = _of_data("", json.loads(text) if path.lower().endswith(".json") else load_text(text))
    # Data has no lines, so each change gets that of its changeset's id.
    position, line = 0, 1
    for changeset in root.all("changeSet"):
        pattern = re.compile(rf"""\bid["']?\s*:\s*["']?{re.escape(changeset.settings.get("id", ""))}""")
        if found := pattern.search(text, position):
            position, line = found.end(), line + text.count("\n", position, found.end())
        for child in changeset.children:
            for each in (child, *child.children):
                each.line = line
    return root


def _of_xml(data: bytes) -> _ChangelogElement:
    parser, open_ones = expat.ParserCreate(), [_ChangelogElement("", {}, 1)]

    def start(tag: str, settings: dict[str, str]) -> None:
        element = _ChangelogElement(tag.rpartition(":")[2], settings, parser.CurrentLineNumber)
        open_ones[-1].children.append(element)
        open_ones.append(element)

    def add_text(text: str) -> None:
        open_ones[-1].text += text

    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, add_text
    parser.EndElementHandler = lambda _: open_ones.pop()
    parser.Parse(data, True)
    return open_ones[0]


def _of_data(kind: str, value: object) -> _ChangelogElement:
    """As XML has it. Each item of a list is `{kind: settings}`, and `sql` may be given as text alone."""
    element = _ChangelogElement(kind, {}, 1, value if isinstance(value, str) else "")
    if isinstance(value, list):
        items = (item for each in value if isinstance(each, dict) for item in each.items())
        element.children = [_of_data(str(key), each) for key, each in items]
    for key, each in value.items() if isinstance(value, dict) else ():
        if isinstance(each, dict | list) or kind == "changes":
            element.children.append(_of_data(str(key), each))
        elif each is not None:
            element.settings[str(key)] = str(each)
    return element
