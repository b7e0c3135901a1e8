"""From a name in rendered SQL to a table of the project, and from that to the catalog's tables that fit it."""

import csv
import re
from functools import cache, partial

from cascade_action.model.schema import Column, Schema
from cascade_action.sql.analysis.known_tables import KnownTable, Reach, TableLookup
from cascade_action.sql.binding.statements import bind
from cascade_action.sql.binding.values import Relation, open_relation
from cascade_action.sql.branches import Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model, Project
from cascade_action.sql.names import UNKNOWN_VALUE, Name, Table, is_known, with_shards
from cascade_action.util.text import lossy_text

_HEADER_BYTES = 1 << 16


class Matcher:
    def __init__(self, project: Project, lookup: TableLookup, reach: Reach) -> None:
        self.project = project
        self.lookup = cache(lookup)
        self.reach = reach
        self.tables_read_by = cache(self._tables_read_by)

    def table(self, parts: tuple[str, ...], branch: Branch) -> Table:
        """What a name in rendered SQL is."""
        target, written, whole = self.project.target, Name.of(*parts), Name(*("", "", *parts)[-3:])
        if whole in branch.tables:
            return branch.tables[whole]
        if not target.dialect.has_wildcard_tables and any(_is_quoted_with_dot(part, branch.sql) for part in parts):
            return Table(target.completed(whole), possible_names=(written,))
        name = target.completed(written)
        possible = Name(*(branch.without_defaults(part) for part in name))
        table = Table(name, possible_names=(possible,) if possible != name else ())
        if target.dialect.has_wildcard_tables:
            table = with_shards(table, parts[-1].rpartition(".")[2].strip("`"))
        if written in branch.tables and not table.is_shards:
            return branch.tables[written]
        if table != Table(name):
            return table
        known = self.project.tables_called(name.table)
        if source := next((t for t in known if not t.is_built and name in t.names and not t.possible_names), None):
            return source
        built = [table for table in known if table.is_built and not table.is_ephemeral and self._is_called(table, name)]
        return built[0] if len(built) == 1 else Table(name)

    def names_in(self, unparsed: str) -> list[str]:
        """Each word that may be a table. A procedure's `'raw', 'orders'` is one name, if the project has that table."""

        def joined(pair: re.Match[str]) -> str:
            schema, table = pair[1].lower(), pair[2].lower()
            is_table = any(name.schema == schema for each in self.project.tables_called(table) for name in each.names)
            return f" {schema}.{table} " if is_table else pair[0]

        return re.findall(r"[\w\"`$.-]+", re.sub(r"'(\w+)'\s*,\s*'(\w+)'", joined, unparsed))

    def _is_called(self, built: Table, name: Name) -> bool:
        """Whether a written name leaves no doubt that it is this table of the project."""
        if not built.may_be(name) or built.name.has_schema != name.has_schema or UNKNOWN_VALUE in name.schema:
            return False
        if is_known(built.name.database) or not is_known(name.database):
            return True
        listed = self.fitting(built, built.name)
        return bool(listed) and all(each.name.agrees_with(name) for each in listed)

    def columns(self, table: Table) -> Schema | None:
        """A table's columns: the catalog's, if its tables that fit agree on them, or those in a CSV file's header."""
        for name in table.names:
            fitting = self.fitting(table, name)
            listed = [each.columns for each in [t for t in fitting if table.has_id(t.ids)] or fitting if each.columns]
            if listed and all(_names(columns) == _names(listed[0]) for columns in listed):
                return listed[0]
        return self._csv_columns(table.csv) if table.csv else None

    def fitting(self, table: Table, name: Name) -> list[KnownTable]:
        """The catalog's tables that one of a table's names may mean. Those of other warehouses count only alone."""
        if not is_known(name.table):
            return []
        found = [each for each in self.lookup(name._replace(database="").dotted) if each.name.agrees_with(name)]
        found = [each for each in found if not self.reach.excludes(each)]
        if (table.is_built or table.is_built_elsewhere) and not name.has_schema:
            found = [each for each in found if table.has_id(each.ids) or not self.is_source(each.name)]
        return [each for each in found if not self.reach.is_elsewhere(each)] or found

    def is_source(self, name: Name) -> bool:
        """Whether the project declares this table as an input."""
        sources = (table for table in self.project.tables_called(name.table) if not table.is_built)
        return any(own.has_schema and own.agrees_with(name) for table in sources for own in table.names)

    def _tables_read_by(self, model: Model) -> frozenset[Table] | None:
        """The tables that a model reads in any branch; None if it cannot be rendered."""
        tables: set[Table] = set()

        def note(branch: Branch, parts: tuple[str, ...]) -> Relation:
            tables.add(self.table(parts, branch))
            return open_relation(b"")

        try:
            for branch in model.branches(WarehouseFacts(lambda table: (self.columns(table) or (), True)), {}):
                bind(branch.sql, self.project.target.dialect, partial(note, branch), exact=False)
                tables.update(branch.tables.values())
        except CannotTell:
            return None
        return frozenset(table for table in tables if not table.is_earlier_build)

    def _csv_columns(self, key: str) -> Schema | None:
        model = self.project.models[key]
        lines = lossy_text(model.files[model.path][:_HEADER_BYTES]).splitlines()
        delimiter = str(model.rules.build_settings({}).get("delimiter") or ",")[0]
        header = next(csv.reader(lines[:1], delimiter=delimiter), [])
        return tuple(Column(name.strip().lower()) for name in header) or None


def _is_quoted_with_dot(part: str, sql: str) -> bool:
    """Whether a part is one quoted name with a dot, `"a.b"`, and not a dotted name from SQL that was not parsed."""
    return "." in part and re.search(rf'["`[]{re.escape(part)}["`\]]', sql, re.IGNORECASE) is not None


def _names(columns: Schema) -> list[str]:
    return [column.name.lower() for column in columns]
