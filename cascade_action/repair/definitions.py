"""What defines each table that a codebase builds, in a form that can be compared and run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from cascade_action.model.schema import Column, Schema
from cascade_action.repair.codebase import Codebase, readers_of
from cascade_action.repair.format import KnowsDependents
from cascade_action.sql.analysis.project_binder import BEFORE, parse_problem
from cascade_action.sql.binding.expressions import OPAQUE_CALL
from cascade_action.sql.binding.statements import query_text
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import UNKNOWN_VALUE, Table
from cascade_action.sql.schema_diff import SchemaDiff, Shape
from cascade_action.util.lazy import cached_property

BranchKey = frozenset[str]  # the template's conditions that do not have their default outcome
DEFAULT: BranchKey = frozenset()


@dataclass(frozen=True)
class Read:
    """A table that a query reads."""

    relation: str
    node: str  # the id of the node that builds it, if there is one
    columns: Schema | None
    is_this: bool = False  # it is the model's own table, as its last build left it


@dataclass(frozen=True)
class Variant:
    sql: str
    reads: Mapping[str, Read]  # by the name in the SQL


@dataclass(frozen=True)
class _Tokens:
    """SQL that equals any other which differs only in layout and comments."""

    sql: str
    dialect: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Tokens) and (self.sql == other.sql or self._found == other._found)

    def __hash__(self) -> int:
        return hash(self._found)

    def __repr__(self) -> str:
        return repr(self._found)

    @cached_property
    def _found(self) -> object:
        try:
            return tuple((token.token_type, token.text) for token in sqlglot.tokenize(self.sql, read=self.dialect))
        except SqlglotError:
            return self.sql


@dataclass(frozen=True)
class NodeDefinition:
    variants: Mapping[BranchKey, Variant] = field(default_factory=dict)
    doubt: str = ""  # why it cannot be run
    words: Mapping[BranchKey, object] = field(default_factory=dict)  # equal for SQL that differs only in layout
    side_effects: Mapping[str, object] = field(default_factory=dict)  # hooks and settings, by name


class Definitions:
    """A node is a model that builds a table, or a CSV file that is loaded as one. Each is bound only once."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._project = codebase.project()
        self._binder = codebase.unchanged
        self._bound: dict[str, list[BoundBranch] | CannotTell] = {}
        self._definitions: dict[str, NodeDefinition] = {}
        self.readers = cache(self._readers)
        self.dialect = self._binder.dialect.grammar

    @cached_property
    def nodes(self) -> dict[str, Model]:
        """By an id that outlasts a move to another folder."""
        models = self._project.models.values()
        return {model.unique_id or model.relation: model for model in models if self._builds_a_table(model)}

    @cached_property
    def keys(self) -> dict[str, str]:
        """From each node's key among the models, which is its path unless it shares its file, to its id."""
        return {node.key: key for key, node in self.nodes.items()}

    def _readers(self, relation: str) -> list[str]:
        """The ids of the nodes that read, or may read, a table directly."""
        diff = SchemaDiff(relation, (), Shape())
        keys = (each.key if each.key in self.keys else each.path for each in self._project.candidates(diff))
        models = (self._project.models[key] for key in dict.fromkeys(keys) if key in self.keys)
        return [self.keys[key] for key in readers_of(self._codebase.watcher([diff]), diff, models, self._bind)]

    def definition(self, key: str) -> NodeDefinition:
        if key not in self._definitions:
            self._definitions[key] = self._define(self.nodes[key])
        return self._definitions[key]

    def dependents(self, path: str) -> set[str]:
        """The ids of the nodes whose definitions may depend on a file."""
        if path in self.keys:
            return {self.keys[path]}
        formats = self._project.formats
        found = (each.dependents(path) if isinstance(each, KnowsDependents) else each.models for each in formats)
        return {self.keys[key] for keys in found for key in keys if key in self.keys}

    def rendering(self, key: str) -> object:
        """Equal only for nodes with the same definition. It parses no SQL, and so is far quicker than that."""
        node = self.nodes[key]
        if node.rules.is_csv:
            return self.definition(key)
        try:
            branches = node.unchecked_branches(self._binder.warehouse_on(BEFORE), {})
        except CannotTell as problem:
            return problem.reason, node.files[node.path], node.rules.included_code({})
        return [(each.sql, each.flipped) for each in branches], node.rules.build_settings(branches[0].config)

    def unbound_names(self, model: Model) -> list[str]:
        """The columns that its default branch names and none of its tables has. It need not build a table."""
        branch = self._bind(model)[0]
        if problem := parse_problem(branch):
            raise CannotTell(problem)
        return [str(key[1]) for key in branch.notes.faults if isinstance(key, tuple) and key[0] == "unbound"]

    def in_catalog(self, table: Table) -> Schema:
        """The columns that a table had when it was last ingested; none if the catalog lacks it."""
        return self._binder.matcher.columns(table) or ()

    def _define(self, node: Model) -> NodeDefinition:
        data = node.files[node.path]
        if node.rules.is_csv:
            return NodeDefinition(words={DEFAULT: (data, node.rules.build_settings({}))})
        try:
            first, *others = branches = [branch for branch in self._bind(node) if not branch.rendered.is_forced]
        except CannotTell as problem:
            return NodeDefinition(doubt=problem.reason, words={DEFAULT: (data, node.rules.included_code({}))})
        by_key = {DEFAULT: first} | {branch.rendered.flipped: branch for branch in others}
        hooks = {self._words(each.rendered.sql[: each.rendered.own_start]) for each in branches}
        return NodeDefinition(
            variants={key: self._variant(branch) for key, branch in by_key.items()},
            doubt=parse_problem(first) or _why_not_runnable(_queries(first)),
            words={key: self._words(each.rendered.sql[each.rendered.own_start :]) for key, each in by_key.items()},
            side_effects=node.rules.build_settings(first.rendered.config) | {"hooks": hooks},
        )

    def _bind(self, model: Model) -> list[BoundBranch]:
        if model.key not in self._bound:
            try:
                self._bound[model.key] = self._binder.bind(model, BEFORE)
            except CannotTell as problem:
                self._bound[model.key] = problem
        if isinstance(result := self._bound[model.key], CannotTell):
            raise result
        return result

    def _variant(self, branch: BoundBranch) -> Variant:
        reads = {".".join(parts).lower(): self._read(table) for parts, table in branch.tables.items()}
        return Variant(";".join(_queries(branch)), reads)

    def _read(self, table: Table) -> Read:
        """A model's SQL knows its columns best, and the catalog their types."""
        shape = self._binder.shape(table)
        typed = {column.name.lower(): column for column in self.in_catalog(table)}
        columns = tuple(typed.get(column.name.lower()) or Column(column.name) for column in shape.columns)
        for each in self._project.formats if shape.is_listed else ():
            columns = each.with_constraints(table, columns)  # so that a join on a key does not multiply generated rows
        key = self.keys.get(table.model or table.csv, "")
        return Read(table.name.dotted, key, columns if shape.is_listed else None, table.is_earlier_build)

    def _words(self, sql: str) -> object:
        return _Tokens(sql, self.dialect)

    def _builds_a_table(self, model: Model) -> bool:
        if model.unique_id or not model.relation:
            return bool(model.relation)
        try:  # a script with no statement to follow is read as a migration instead
            return any(branch.bound.unparsed or _writes_rows(branch) for branch in self._bind(model))
        except CannotTell:
            return True


def _writes_rows(branch: BoundBranch) -> bool:
    """Whether it does more than to list a table's columns, or to insert rows that it spells out."""
    nodes = (statement.node for statement in branch.own_statements)
    return any(not isinstance(node, exp.Create | exp.Insert) or node.find(exp.Query) for node in nodes)


def _queries(branch: BoundBranch) -> list[str]:
    return [text for statement in branch.own_statements if (text := query_text(branch.bound, statement))]


def _why_not_runnable(queries: list[str]) -> str:
    if len(queries) != 1:
        return "it is not one query"
    lacks = OPAQUE_CALL in queries[0] or UNKNOWN_VALUE in queries[0]
    return "it needs a macro, a var or a query's result that is not at hand" if lacks else ""
