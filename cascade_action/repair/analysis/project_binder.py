"""Renders and binds a model against the tables on one side of a change."""

import re
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass, field, replace

from cascade_action.model.schema import Column, Schema
from cascade_action.repair.analysis.matching import Fit, Matcher
from cascade_action.repair.dbt.project.inventory import Inventory, Overlay
from cascade_action.repair.dbt.project.layout import FileKind
from cascade_action.repair.dbt.project.models import Model
from cascade_action.repair.dbt.template.adapter import WarehouseFacts
from cascade_action.repair.dbt.template.rendering import Branch
from cascade_action.sql import limits
from cascade_action.sql.binding.statements import Bound, Statement, bind
from cascade_action.sql.binding.values import Field, Origin, Relation
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import Name, Table
from cascade_action.sql.schema_diff import SchemaDiff, Shape, listed, relation_of, side_of
from cascade_action.sql.session import session_of


@dataclass(frozen=True)
class Side:
    """Before the change, but for the renames in `adopted`; or after all of it."""

    adopted: frozenset[Origin] = frozenset()
    is_after: bool = False


BEFORE = Side()
AFTER = Side(is_after=True)


@dataclass(frozen=True)
class BoundBranch:
    """One branch of a model, bound."""

    branch: Branch
    bound: Bound
    tables: dict[tuple[str, ...], Table] = field(default_factory=dict)  # by the name in its SQL

    @property
    def own_statements(self) -> list[Statement]:
        """Without the queries that it runs on the side."""
        return [statement for statement in self.bound.statements if statement.start >= self.branch.own_start]


class ProjectBinder:
    def __init__(self, inventory: Inventory, matcher: Matcher, diffs: Iterable[SchemaDiff] = ()) -> None:
        self.inventory = inventory
        self.matcher = matcher
        self.dialect = inventory.dialect
        self.diffs = {diff.key: diff for diff in diffs}
        self._given = list(self.diffs.values())
        self._shapes: dict[Table, Shape] = {}
        self._relations: dict[Table, Relation] = {}
        self._following: list[Table] = []
        self._last_runs: tuple[tuple[object, ...], list[BoundBranch]] = (), []

    def propagate(self, instead_of: Iterable[SchemaDiff], diffs: Iterable[SchemaDiff]) -> None:
        self._last_runs = (), []
        for diff in instead_of:
            del self.diffs[diff.key]
        self.diffs.update((diff.key, diff) for diff in diffs)

    def supposing(self, diff: SchemaDiff) -> "ProjectBinder":
        """A copy in which one more change travels."""
        binder = copy(self)
        binder.diffs = dict(self.diffs)
        binder.propagate((), [diff])
        binder._shapes, binder._relations = dict(self._shapes), dict(self._relations)
        return binder

    def shape_named(self, dotted: str) -> Shape:
        """The columns of a table that a caller names: from the catalog, or else from the project if that builds it."""
        name = self.inventory.completed(Name.of(dotted))
        if columns := self.matcher.columns(Table(name)):
            return listed(columns)
        built = [table for table in self.inventory.built_as(name.table) if self.matcher.fit(table, dotted) is Fit.YES]
        return self.shape(built[0]) if len(built) == 1 else Shape()

    def diff_of(self, table: Table) -> tuple[SchemaDiff, Fit] | None:
        if table.model and not table.is_this and (propagated := self.diffs.get(key_of(table))):
            return propagated, Fit.YES
        fits = [(diff, self.matcher.fit(table, diff.table)) for diff in self._given]
        return max((pair for pair in fits if pair[1] is not Fit.NO), key=lambda pair: pair[1].value, default=None)

    def diffs_read_by(self, runs: Iterable[BoundBranch]) -> dict[str, tuple[SchemaDiff, Fit]]:
        tables = dict.fromkeys(table for run in runs for table in self.tables_of(run))
        return {found[0].key: found for table in tables if (found := self.diff_of(table))}

    def tables_of(self, run: BoundBranch) -> list[Table]:
        """Also those that a statement which could not be parsed may name."""
        written = [found for item in run.bound.unparsed for found in re.findall(r"[\w\"`$.-]+", item.text)]
        changed = {Name.of(diff.table).table for diff in self.diffs.values()}
        named = [self.matcher.table((n,), run.branch.trace) for n in written if Name.of(n).table in changed]
        return [*run.tables.values(), *run.branch.trace.inspected, *named]

    def runs(self, model: Model, side: Side, overlay: Overlay | None = None, exact: bool = True) -> list[BoundBranch]:
        key = model.path, side, exact, *(overlay or {}).items()
        if self._last_runs[0] != key:  # a model is often asked for twice in a row
            runs = self._bind_branches(model, side, overlay, exact)
            self._last_runs = (() if self._following else key), runs
        return self._last_runs[1]

    def _bind_branches(self, model: Model, side: Side, overlay: Overlay | None, exact: bool) -> list[BoundBranch]:
        branches = self.inventory.branches(model, self.warehouse_on(side), overlay)
        done: dict[str, BoundBranch] = {}
        for branch in branches:
            if branch.sql not in done:
                done[branch.sql] = self.run(branch, side, exact)
        runs = [replace(done[branch.sql], branch=branch) for branch in branches]
        return [run for run in runs if not (run.bound.unparsed and run.branch.choices.is_for_another_warehouse)]

    def run(self, branch: Branch, side: Side, exact: bool = True) -> BoundBranch:
        tables: dict[tuple[str, ...], Table] = {}
        place = session_of(branch.sql, self.dialect)

        def relation(parts: tuple[str, ...]) -> Relation:
            table = self.matcher.table(parts, branch.trace)
            placed = place.completing(parts)
            tables[parts] = table if table.model or placed == parts else self.matcher.table(placed, branch.trace)
            return self._relation(tables[parts], side)

        return BoundBranch(branch, bind(branch.sql, self.dialect, relation, exact), tables)

    def warehouse_on(self, side: Side) -> WarehouseFacts:
        def columns(table: Table) -> tuple[Schema, bool]:
            found = self.diff_of(table)
            if found is None:
                shape = self.shape(table)
                return (shape.columns, True) if shape.is_listed else ((), False)
            diff, adopted = found[0], _adopted(found[0], side)
            before = tuple(
                replace(column, name=diff.new_path(column.name)) if column.name.lower() in adopted else column
                for column in diff.before.columns
            )
            return diff.columns_after() if side.is_after else before, diff.before.is_listed

        return WarehouseFacts(columns, tuple(Name.of(diff.table) for diff in self.diffs.values()))

    def shape(self, table: Table) -> Shape:
        """An unchanged table's columns. A model's own SQL knows them better than the catalog does."""
        table = replace(table, is_this=False)
        if table in self._shapes:
            return self._shapes[table]
        if table in self._following or len(self._following) >= limits.UPSTREAM_DEPTH:
            return listed(self.matcher.columns(table))
        shape = self._shape_from_sql(table) if table.model else Shape()
        if not shape.is_listed and (columns := self.matcher.columns(table)):
            shape = listed(columns)
        self._shapes[table] = shape
        return shape

    def _shape_from_sql(self, table: Table) -> Shape:
        model = self.inventory.models[table.model]
        if model.kind is FileKind.SNAPSHOT:  # dbt adds columns of its own
            return Shape()
        self._following.append(table)
        try:
            return shape_of([result_for(table, run) for run in self.runs(model, BEFORE)])
        except CannotTell:
            return Shape()
        finally:
            self._following.pop()

    def _relation(self, table: Table, side: Side) -> Relation:
        if found := self.diff_of(table):
            renamed = None if side.is_after else _adopted(found[0], side)
            return side_of(found[0], self.dialect, renamed, is_lenient=not side.is_after)
        if table not in self._relations:
            identity = key_of(table) + " as last built" * table.is_this
            relation = relation_of(identity, self.shape(table), self.dialect)
            if replace(table, is_this=False) not in self._shapes:
                return relation  # its columns are still being worked out
            self._relations[table] = relation
        return self._relations[table]


def key_of(table: Table) -> str:
    return f"{table.model}:{table.name.table}" if table.model else ".".join(table.name)


def result_for(table: Table, run: BoundBranch) -> Relation | None:
    """The query whose result the table holds."""
    statements = run.own_statements
    if any(item.offset >= run.branch.own_start for item in run.bound.unparsed) and len(statements) < 2:
        return None
    creating = [each for each in statements if each.builds and Name.of(*each.builds).agrees_with(table.name)]
    if creating:
        return creating[-1].result
    return statements[0].result if len(statements) == 1 and statements[0].is_query else None


def shape_of(results: list[Relation | None]) -> Shape:
    """From a model's result in each branch, the default first."""
    if results[0] is None:
        return Shape()
    names = [[field.name for field in result.fields] if result else None for result in results]
    varies = any(other != names[0] for other in names) or any(result and result.is_open for result in results)
    columns = tuple(Column(catalog_name(field)) for field in results[0].fields if field.name)
    return Shape(columns, is_listed=not results[0].is_open, has_more=varies)


def catalog_name(field: Field) -> str:
    """As a catalog would show it: Snowflake's plain names in the letter case of the SQL, if that is lower."""
    return field.spelling if field.spelling == field.name.lower() else field.name


def _adopted(diff: SchemaDiff, side: Side) -> Collection[str]:
    return diff.renames if diff.is_adopted else {o.column for o in side.adopted if o.table == diff.key}
