"""The project on one side of the change: the tables that it builds, and the SQL of each in every Jinja branch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import sqlglot
from sqlglot.errors import SqlglotError

from cascade_action.check.csv_tables import CsvTable, read_csv
from cascade_action.errors import CascadeError
from cascade_action.model.schema import Column, Schema
from cascade_action.repair import Codebase, Model, Output, Outputs
from cascade_action.repair.analysis.project_binder import BEFORE, BoundBranch
from cascade_action.repair.analysis.readers import candidates, may_read
from cascade_action.repair.dbt.project.layout import FileKind, as_mapping
from cascade_action.repair.documents import data_of, scalar
from cascade_action.sql.binding.statements import query_text
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff, Shape

Branch = frozenset[str]  # the Jinja tests that do not have their default outcome
DEFAULT: Branch = frozenset()

# These decide what a table holds, in ways that running its query does not show.
_SETTINGS = ("enabled", "unique_key", "incremental_strategy", "strategy", "check_cols", "updated_at")


@dataclass(frozen=True)
class Read:
    """A table that a query reads."""

    relation: str
    node: str  # its key, if the project builds it
    columns: Schema | None
    is_this: bool = False


@dataclass(frozen=True)
class Variant:
    sql: str
    reads: Mapping[str, Read]  # by the name in the SQL


@dataclass(frozen=True)
class NodeDefinition:
    variants: Mapping[Branch, Variant] = field(default_factory=dict)
    doubt: str = ""  # why it cannot be run
    words: Mapping[Branch, object] = field(default_factory=dict)  # equal for SQL that differs only in layout
    side_effects: Mapping[str, object] = field(default_factory=dict)  # hooks and settings, by name


class Revision:
    """A node is a model, snapshot, seed or plain SQL view. Its key outlasts a move to another folder."""

    def __init__(self, project: Codebase) -> None:
        self.project = project
        self._binder = project.binder()
        self.dialect = self._binder.dialect.name
        self._bound: dict[str, list[BoundBranch] | CannotTell] = {}
        self._definitions: dict[str, NodeDefinition] = {}

    @cached_property
    def nodes(self) -> dict[str, Model]:
        everything = (*self.project.models.values(), *self._binder.inventory.seeds.values())
        return {node.unique_id or node.relation: node for node in everything if self._builds_a_table(node)}

    @cached_property
    def keys(self) -> dict[str, str]:
        """By path."""
        return {node.path: key for key, node in self.nodes.items()}

    @cached_property
    def templates(self) -> set[str]:
        """The paths of the SQL that belongs to dbt, and so is no migration."""
        layout = self._binder.inventory.layout
        return {file.path for file in (*layout.code, *layout.fixtures) if file.package}

    def is_seed(self, key: str) -> bool:
        return key in self.nodes and self.nodes[key].kind is FileKind.SEED

    def seed(self, key: str) -> CsvTable:
        node = self.nodes[key]
        types = node.setting("column_types")
        delimiter = str(node.setting("delimiter") or ",")
        return read_csv(self.project.files[node.path], node.path, delimiter, types if isinstance(types, dict) else {})

    def outputs(self, key: str) -> Outputs:
        if not self.is_seed(key):
            return self.project.outputs(self.nodes[key].path)
        try:
            return Outputs(tuple(Output(name, repr(values)) for name, values in self.seed(key).columns.items()))
        except CascadeError as error:
            return Outputs(doubt=str(error))

    def readers(self, relation: str) -> list[str]:
        """As `Codebase.readers`, but binding each model once, since a check asks about a whole subgraph."""
        diff = SchemaDiff(relation, (), Shape())
        binder = self.project.binder(diffs=[diff])

        def reads(model: Model) -> bool:
            runs = self._runs(model)
            if isinstance(runs, CannotTell):
                return may_read(binder, model, diff, runs)
            return bool(binder.diffs_read_by(runs))

        return [self.keys[model.path] for model in candidates(binder, diff) if model.path in self.keys and reads(model)]

    def definition(self, key: str) -> NodeDefinition:
        if key not in self._definitions:
            self._definitions[key] = self._define(self.nodes[key])
        return self._definitions[key]

    def _define(self, node: Model) -> NodeDefinition:
        text = self.project.files[node.path]
        if node.kind is FileKind.SEED:
            return NodeDefinition(words={DEFAULT: (text, node.setting("column_types"), node.setting("delimiter"))})
        runs = self._runs(node)
        if isinstance(runs, CannotTell):
            macros = self._binder.inventory.macros.reached_from(text.decode(errors="replace"))
            return NodeDefinition(doubt=runs.reason, words={DEFAULT: (text, [m.definition.source for m in macros])})
        branches = {DEFAULT: runs[0]} | {run.branch.choices.flipped: run for run in runs[1:]}
        first = runs[0].branch
        settings = {name: first.trace.config.get(name, node.setting(name)) for name in _SETTINGS}
        return NodeDefinition(
            variants={branch: self._variant(run) for branch, run in branches.items()},
            doubt=self.project.render(node.path).doubt,
            words={branch: self._words(run.branch.sql[run.branch.own_start :]) for branch, run in branches.items()},
            side_effects={
                **settings,
                "hooks": {self._words(run.branch.sql[: run.branch.own_start]) for run in runs},
                "materialized": node.setting("materialized") == "ephemeral",
            },
        )

    def _runs(self, model: Model) -> list[BoundBranch] | CannotTell:
        if model.path not in self._bound:
            try:
                self._bound[model.path] = self._binder.runs(model, BEFORE)
            except CannotTell as problem:
                self._bound[model.path] = problem
        return self._bound[model.path]

    def _variant(self, run: BoundBranch) -> Variant:
        sql = ";".join(filter(None, (query_text(run.bound, statement) for statement in run.own_statements)))
        return Variant(sql, {".".join(parts).lower(): self._read(table) for parts, table in run.tables.items()})

    def _read(self, table: Table) -> Read:
        """A model's SQL knows its columns best, and the catalog their types."""
        shape = self._binder.shape(table)
        typed = {column.name.lower(): column for column in self._binder.matcher.columns(table) or ()}
        columns = tuple(typed.get(column.name.lower()) or Column(column.name) for column in shape.columns)
        key = self.keys.get(table.model or table.seed, "")
        tested = _as_tested(columns, self._entries(table)) if shape.is_listed else None
        return Read(table.name.dotted, key, tested, table.is_this)

    def _entries(self, table: Table) -> list[object]:
        """What the project's YAML says of a table."""
        inventory = self._binder.inventory
        nodes = [source.node for source in inventory.sources_called(table.name.table) if source.table == table]
        if model := inventory.models.get(table.model):
            entries = inventory.properties.entries("models", [model.name])
            nodes += [entry.node for entry in entries if scalar(entry.node, "name") == model.name]
        try:
            return [data_of(node) for node in nodes]
        except CannotTell:
            return []  # its tests only make generated rows more lifelike

    def _words(self, sql: str) -> object:
        try:
            tokens = sqlglot.tokenize(sql, read=self.dialect)
        except SqlglotError:
            return sql
        return tuple((token.token_type, token.text) for token in tokens)

    def _builds_a_table(self, node: Model) -> bool:
        if node.kind is not FileKind.SCRIPT or not node.relation:
            return bool(node.relation)
        runs = self._runs(node)
        # A CREATE TABLE with a list of columns is a migration's business.
        return isinstance(runs, CannotTell) or any(run.bound.unparsed or run.own_statements for run in runs)


def _as_tested(columns: Schema, entries: list[object]) -> Schema:
    """Generated rows keep to dbt's `unique` and `not_null` tests, so that a join on a key does not multiply them."""
    listed = (as_mapping(column) for entry in entries for column in as_mapping(entry).get("columns") or ())
    tests = {str(column.get("name")).lower(): _test_names(column) for column in listed}
    key = next((name for name in tests if "unique" in tests[name]), None)
    return tuple(
        replace(
            column,
            key=column.name.lower() == key if key else column.key,
            nullable=column.nullable and "not_null" not in tests.get(column.name.lower(), ()),
        )
        for column in columns
    )


def _test_names(column: Mapping[str, object]) -> set[str]:
    """A test is its name, or a mapping from its name to its arguments."""
    tests = column.get("data_tests") or column.get("tests")
    return {str(name) for test in tests for name in as_mapping(test) or [test]} if isinstance(tests, list) else set()
