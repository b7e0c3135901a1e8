"""What defines each table that a codebase builds, in a form that can be compared and run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import cast

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from cascade_action.model.schema import Column, Schema
from cascade_action.repair.codebase import Codebase, readers_of
from cascade_action.repair.format import KnowsDependents
from cascade_action.sql.analysis.project_binder import BEFORE, parse_problem
from cascade_action.sql.binding.expressions import OPAQUE_CALL
from cascade_action.sql.binding.statements import query_text
from cascade_action.sql.branches import BoundBranch, Branch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import UNKNOWN_VALUE, Table
from cascade_action.sql.schema_diff import SchemaDiff, Shape
from cascade_action.sql.syntax.trees import keeps_queries
from cascade_action.util.lazy import cached_property
from cascade_action.util.text import lossy_text

BranchKey = frozenset[str]  # the template's conditions that do not have their default outcome
DEFAULT: BranchKey = frozenset()

_SEMICOLON = re.compile(r"(?:\s|--[^\n]*+|/\*.*?\*/)*+;", re.DOTALL)
_OF_CSV = ("delimiter", "column_types")  # the settings that say how to read a seed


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
    unbound: tuple[str, ...] = ()  # the columns that it names and none of its tables has
    tree: exp.Expr | None = field(default=None, compare=False)  # of `sql`, where binding has one; not to be altered
    has_semicolon: bool = False  # after `sql`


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
    unrendered: object = None  # equal for the same code behind what rendering could not work out


@dataclass(frozen=True)
class NodeSummary:
    """What rendering alone shows of a node. It parses no SQL, and so is far quicker to get than a definition."""

    code: object  # equal only for nodes with the same definition
    settings: Mapping[str, object]  # its hooks and what else decides its rows beside its query, by name


class Definitions:
    """A node is a model that builds a table, or a CSV file that is loaded as one. Each is bound only once."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._project = codebase.project()
        self._binder = codebase.unchanged
        self._bound: dict[str, list[BoundBranch] | CannotTell] = {}
        self._definitions: dict[str, NodeDefinition] = {}
        self.readers = cache(self._readers)
        self.summary = cache(self._summarise)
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

    def readers_of_node(self, key: str) -> list[str]:
        """The ids of the other nodes that read, or may read, this one directly."""
        node = self.nodes[key]
        return [
            each for each in self.readers(node.relation, node.table if node.table.is_ephemeral else None) if each != key
        ]

    def _readers(self, relation: str, ephemeral: Table | None = None) -> list[str]:
        """The same for a table. An ephemeral model has to be given itself, as no name leads to it."""
        diff = SchemaDiff(relation, (), Shape(), built=ephemeral)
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

    def unbound_names(self, model: Model) -> list[str]:
        """The columns that its default branch names and none of its tables has. It need not build a table."""
        branch = self._bind(model)[0]
        if problem := parse_problem(branch):
            raise CannotTell(problem)
        return _unbound(branch)

    def in_catalog(self, table: Table) -> Schema:
        """The columns that a table had when it was last ingested; none if the catalog lacks it."""
        return self._binder.matcher.columns(table) or ()

    def _summarise(self, key: str) -> NodeSummary:
        node = self.nodes[key]
        if node.rules.is_csv:
            return NodeSummary(
                self.definition(key), {k: v for k, v in node.rules.build_settings({}).items() if k not in _OF_CSV}
            )
        try:
            branches = node.unchecked_branches(self._binder.warehouse_on(BEFORE), {})
        except CannotTell:
            return NodeSummary(_source(node), node.rules.build_settings({}))
        settings = node.rules.build_settings(branches[0].config)
        hooks = cast(list[object], settings.get("hooks", []))  # those that the template does not set
        on_the_side = dict.fromkeys(each.sql[: each.own_start] for each in branches if not each.is_forced)
        return NodeSummary(
            ([(each.sql[each.own_start :], each.flipped) for each in branches], self._unrendered(node, branches)),
            settings | {"hooks": [*hooks, *map(self._words, filter(None, on_the_side))]},
        )

    def _define(self, node: Model) -> NodeDefinition:
        if node.rules.is_csv:
            settings = node.rules.build_settings({})
            return NodeDefinition(words={DEFAULT: (node.files[node.path], [settings.get(key) for key in _OF_CSV])})
        try:
            first, *others = branches = [branch for branch in self._bind(node) if not branch.rendered.is_forced]
        except CannotTell as problem:
            return NodeDefinition(doubt=problem.reason, words={DEFAULT: _source(node)})
        by_key = {DEFAULT: first} | {branch.rendered.flipped: branch for branch in others}
        return NodeDefinition(
            variants={key: self._variant(branch) for key, branch in by_key.items()},
            doubt=parse_problem(first) or _why_not_runnable(_queries(first)),
            words={key: self._words(each.rendered.sql[each.rendered.own_start :]) for key, each in by_key.items()},
            unrendered=self._unrendered(node, [each.rendered for each in branches]),
        )

    def _unrendered(self, node: Model, branches: Sequence[Branch]) -> object:
        """`env_var('A')` and `env_var('B')` render alike, so where SQL has such a hole, its source counts."""
        if any(_has_holes(each.sql[each.own_start :]) for each in branches if not each.is_forced):
            return self._words(lossy_text(node.files[node.path])), node.rules.included_code({})
        return [each.text for each in branches[0].unrendered]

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
        return Variant(
            ";".join(_queries(branch)), reads, tuple(_unbound(branch)), _tree(branch), _has_semicolon(branch)
        )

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


def _tree(branch: BoundBranch) -> exp.Expr | None:
    statements = branch.own_statements
    is_plain = len(statements) == 1 and isinstance(statements[0].node, exp.Query) and not statements[0].builds
    return statements[0].node if is_plain and keeps_queries(branch.bound.dialect) else None


def _has_semicolon(branch: BoundBranch) -> bool:
    return any(_SEMICOLON.match(branch.bound.sql, statement.end) for statement in branch.own_statements)


def _unbound(branch: BoundBranch) -> list[str]:
    return [str(key[1]) for key in branch.notes.faults if isinstance(key, tuple) and key[0] == "unbound"]


def _why_not_runnable(queries: list[str]) -> str:
    if len(queries) != 1:
        return "it is not one query"
    return "it needs a macro, a var or a query's result that is not at hand" if _has_holes(queries[0]) else ""


def _has_holes(sql: str) -> bool:
    return OPAQUE_CALL in sql or UNKNOWN_VALUE in sql


def _source(node: Model) -> object:
    return node.files[node.path], node.rules.included_code({})
