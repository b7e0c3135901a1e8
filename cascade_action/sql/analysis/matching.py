"""Decides which table a name means: the known parts must agree, and no other table may fit."""

import csv
from collections.abc import Callable, Mapping
from enum import Enum, auto

from cascade_action.model.schema import Column, Schema
from cascade_action.sql.branches import Branch
from cascade_action.sql.models import Project
from cascade_action.sql.names import Name, Table
from cascade_action.util.text import lossy_text

TableLookup = Callable[[str], Mapping[str, Schema]]

_HEADER_BYTES = 1 << 16


class Fit(Enum):
    NO = auto()
    MAYBE = auto()  # other tables fit too
    YES = auto()


class Matcher:
    def __init__(self, project: Project, lookup: TableLookup) -> None:
        self._project = project
        self._lookup = lookup
        self._answers: dict[str, Mapping[str, Schema]] = {}

    def table(self, parts: tuple[str, ...], branch: Branch) -> Table:
        """What a name in rendered SQL is."""
        written = Name.of(*parts)
        if written in branch.tables:
            return branch.tables[written]
        name = self._project.target.completed(written)
        known = self._project.tables_called(name.table)
        if source := next((table for table in known if not table.is_built and name in table.names), None):
            return source
        built = [table for table in known if table.is_built and table.may_be(name)]
        same = [table for table in built if table.name.has_schema == name.has_schema]
        return same[0] if len(same) == 1 else Table(name)

    def fit(self, table: Table, changed: str) -> Fit:
        name = self._project.target.completed(Name.of(changed))
        if table.is_earlier_build or not table.may_be(name):
            return Fit.NO
        own = next(own for own in table.names if own.agrees_with(name))
        if own.says_all_of(name):
            return Fit.YES
        if table.model and not own.has_schema and self._is_source(name):
            return Fit.NO
        rivals = [other for other in self._fitting(table, own) if not Name.of(other).agrees_with(name)]
        return Fit.MAYBE if rivals else Fit.YES

    def columns(self, table: Table) -> Schema | None:
        """From the catalog, if just one of its tables fits; a CSV file's are in its header."""
        for name in table.names:
            fitting = list(self._fitting(table, name).values())
            if fitting and all(_names(columns) == _names(fitting[0]) for columns in fitting):
                return fitting[0]
        return self._csv_columns(table.csv) if table.csv else None

    def _fitting(self, table: Table, name: Name) -> dict[str, Schema]:
        if name.dotted not in self._answers:
            self._answers[name.dotted] = self._lookup(name.dotted)
        found = self._answers[name.dotted]
        if not found and name.dotted.count(".") == 2:  # a catalog may leave out the database
            found = self._fitting(table, name._replace(database=""))
        fitting = {full: columns for full, columns in found.items() if Name.of(full).agrees_with(name)}
        if table.model and not name.has_schema:
            return {full: columns for full, columns in fitting.items() if not self._is_source(Name.of(full))}
        return fitting

    def _is_source(self, name: Name) -> bool:
        """A model that is called like a declared source is still another table."""
        sources = (table for table in self._project.tables_called(name.table) if not table.is_built)
        return any(own.has_schema and own.agrees_with(name) for table in sources for own in table.names)

    def _csv_columns(self, key: str) -> Schema | None:
        model = self._project.models[key]
        lines = lossy_text(model.files[model.path][:_HEADER_BYTES]).splitlines()
        delimiter = str(model.rules.build_settings({}).get("delimiter") or ",")[0]
        header = next(csv.reader(lines[:1], delimiter=delimiter), [])
        return tuple(Column(name.strip().lower()) for name in header) or None


def _names(columns: Schema) -> list[str]:
    return [column.name.lower() for column in columns]
