"""Renders and binds a model against the tables on one side of a change."""

from collections.abc import Callable, Collection, Iterable
from copy import copy
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple

from cascade_action.model.change import TableChange
from cascade_action.model.schema import Column, Schema
from cascade_action.sql import limits
from cascade_action.sql.analysis.diff_index import DiffIndex
from cascade_action.sql.analysis.name_resolver import Fit, NameResolver
from cascade_action.sql.analysis.written_tables import may_name_another_table
from cascade_action.sql.binding.cache import cached_bind
from cascade_action.sql.binding.statements import query_text
from cascade_action.sql.binding.values import Field, Origin, Relation, open_relation
from cascade_action.sql.branches import BoundBranch, Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import UNKNOWN_VALUE, Name, Table, without_internal_names
from cascade_action.sql.schema_diff import SchemaDiff, Shape, diff_of, listed
from cascade_action.sql.session import session_of
from cascade_action.sql.table_relations import added_mark, relation_of, side_of
from cascade_action.sql.text import Overlay
from cascade_action.util.groups import grouped


@dataclass(frozen=True)
class Side:
    """Before the change, but for the renames in `adopted`; or after all of it."""

    adopted: frozenset[Origin] = frozenset()
    is_after: bool = False


BEFORE = Side()
AFTER = Side(is_after=True)


class Found(NamedTuple):
    """A change, and the `Answer` on whether a table in the code is its table."""

    diff: SchemaDiff
    fit: Fit
    why: str
    is_any_table: bool = False


class _Changes(NamedTuple):
    """Of all changed tables together."""

    names: tuple[Name, ...]
    last_names: frozenset[str]
    words: frozenset[str]


class ProjectBinder:
    """Binds the models of a project, given some changes to its tables."""

    def __init__(
        self, resolver: NameResolver, diffs: Iterable[SchemaDiff] = (), unchanged: "ProjectBinder | None" = None
    ) -> None:
        """If the diffs only watch columns, `unchanged` gives the shapes, so that many binders work them out once."""
        self._unchanged = unchanged
        self.resolver = resolver
        self.matcher = resolver.matcher
        self.project = resolver.matcher.project
        self.dialect = self.project.target.dialect
        self.diffs = {diff.key: diff for diff in diffs}
        self._given = DiffIndex(resolver, list(self.diffs.values()))
        self._built: dict[str, frozenset[str]] = {}  # the keys of propagated diffs, by their tables' last names
        self._shapes: dict[Table, Shape] = {}
        self._relations: dict[Table, Relation] = {}
        self._sides: dict[tuple[int, Side], Relation] = {}  # of the changed tables, by the ids of their diffs
        self._summary: _Changes | None = None
        self._reaching: dict[str, bool] = {}
        self._following: list[Table] = []
        self._last_bound: tuple[tuple[object, ...], list[BoundBranch]] = (), []

    def propagate(self, instead_of: Iterable[SchemaDiff], diffs: Iterable[SchemaDiff]) -> None:
        self._last_bound, self._summary, self._reaching, self._sides = ((), []), None, {}, {}
        for diff in instead_of:
            del self.diffs[diff.key]
        for diff in diffs:
            self.diffs[diff.key], table = diff, diff.name.table
            self._built[table] = self._built.get(table, frozenset()) | {diff.key}

    def supposing(self, diff: SchemaDiff) -> "ProjectBinder":
        """A copy with one more changed table."""
        binder = copy(self)
        binder.diffs, binder._built = dict(self.diffs), dict(self._built)
        binder.propagate((), [diff])
        binder._shapes, binder._relations = dict(self._shapes), dict(self._relations)
        return binder

    def shape_named(self, dotted: str) -> Shape:
        """The columns of a table that a caller names: from the catalog, or else from the project if that builds it."""
        name = self.project.target.completed(Name.of(dotted))
        if columns := self.resolver.changed_table(dotted).columns or self.matcher.columns(Table(name)):
            return listed(columns)
        built = self.built_as(SchemaDiff(dotted, (), Shape()))
        return self.shape(built) if built else Shape()

    def built_as(self, diff: SchemaDiff) -> Table | None:
        """The project's own table that is the changed one."""
        known = self.project.tables_called(diff.name.table)
        built = [table for table in known if table.is_built and self.resolver.match(table, diff).fit is Fit.YES]
        return built[0] if len(built) == 1 else None

    def diff_for(self, change: TableChange) -> SchemaDiff:
        """A caller's change, with the columns and the ids that are known of its table."""
        return self.identified(diff_of(change, self.shape_named(change.table), self.dialect))

    def identified(self, diff: SchemaDiff) -> SchemaDiff:
        """The diff with the ids that the catalog has for its table, by which a format may find readers."""
        return replace(diff, ids=self.resolver.changed_table(diff.table, diff.platform, diff.ids).ids)

    def diff_of(self, table: Table) -> Found | None:
        """The change that a table has or may have."""
        if table.model and not table.is_earlier_build and (propagated := self.diffs.get(table.key)):
            return Found(propagated, Fit.YES, f"it reads {table.label or propagated.table}, whose columns change")
        names = (*table.names, *table.possible_names)
        keys = sorted(key for name in names for key in self._built.get(name.table, ()) if key in self.diffs)
        diffs = (*self._given.possible_for(table), *map(self.diffs.__getitem__, keys))
        found = (Found(diff, *self.resolver.match(table, diff)) for diff in diffs)
        return max((each for each in found if each.fit), key=lambda each: each.fit, default=None)

    def is_changed_by(self, diff: SchemaDiff, table: Table) -> bool:
        found = self.diff_of(table)
        return found is not None and found.diff.key == diff.key

    def may_read(self, model: Model, diff: SchemaDiff, problem: CannotTell) -> bool:
        """Whether a model that `problem` keeps from being bound may read the diff's table."""
        if any(self.is_changed_by(diff, table) for table in problem.tables):
            return True
        return model.may_read(diff, lambda table: self.is_changed_by(diff, table), problem)

    def may_reach_change(self, model: Model) -> bool:
        """False if it reads no changed table. This spares most candidates the binding of all that lies above them."""
        if model.key not in self._reaching:
            self._reaching[model.key] = self._may_reach_change(model)
        return self._reaching[model.key]

    def _may_reach_change(self, model: Model) -> bool:
        branches = model.unchecked_branches(self.warehouse_on(BEFORE), {})
        if any(self.diff_of(table) for each in branches for table in (*each.tables.values(), *each.inspected)):
            return True
        names = self._changes.last_names
        for branch in {each.sql: each for each in branches}.values():
            if may_name_another_table(branch, names, self.dialect):
                tables = self._tables_of(self._bind_alone(branch))
                if any(UNKNOWN_VALUE in table.name.table or self.diff_of(table) for table in tables):
                    return True
        return False

    def has_sign_of_change(self, branch: Branch) -> bool:
        """Whether its template resolved a changed table, or its text may name one."""
        is_resolved = any(map(self.diff_of, (*branch.tables.values(), *branch.inspected)))
        return is_resolved or may_name_another_table(branch, self._changes.last_names, self.dialect)

    def diffs_read_by(self, branches: Iterable[BoundBranch]) -> dict[str, Found]:
        """The changes whose tables these branches read or may read, by key."""
        tables = dict.fromkeys(table for branch in branches for table in self._tables_of(branch))
        found = grouped((each.diff.key, each) for each in map(self.diff_of, tables) if each)
        return {key: _least_certain(answers) for key, answers in found.items()}

    def _tables_of(self, branch: BoundBranch) -> list[Table]:
        """The tables that a branch reads or inspects, and the changed ones that its unparsed statements may name."""
        written = [name for item in branch.bound.unparsed for name in self.matcher.names_in(item.text)]
        changed = self._changes.last_names
        named = [self.matcher.table((n,), branch.rendered) for n in written if Name.of(n).table in changed]
        return [*branch.tables.values(), *branch.rendered.inspected, *named]

    def bind(self, model: Model, side: Side, overlay: Overlay | None = None) -> list[BoundBranch]:
        key = model.key, side, *(overlay or {}).items()
        if self._last_bound[0] != key:  # a model is often asked for twice in a row
            branches = self._bind_branches(model, side, overlay or {})
            self._last_bound = (() if self._following else key), branches
        return self._last_bound[1]

    def _bind_branches(self, model: Model, side: Side, overlay: Overlay) -> list[BoundBranch]:
        branches = model.branches(self.warehouse_on(side), overlay)
        done: dict[str, BoundBranch] = {}
        try:
            for branch in branches:
                if branch.sql not in done:
                    done[branch.sql] = self.bind_branch(branch, side)
        except CannotTell as problem:
            problem.tables = {table for branch in branches for table in branch.tables.values()}
            raise
        bound = [replace(done[branch.sql], rendered=branch) for branch in branches]
        return [each for each in bound if not (each.bound.unparsed and each.rendered.is_for_another_warehouse)]

    def bind_branch(self, branch: Branch, side: Side, exact: bool = True) -> BoundBranch:
        return self._bind_with(branch, lambda table: self._relation(table, side), exact)

    def _bind_alone(self, branch: Branch) -> BoundBranch:
        """The branch, bound with nothing known of its tables' columns."""
        return self._bind_with(branch, lambda table: open_relation(table.key.encode()), exact=False)

    def _bind_with(self, branch: Branch, relation_for: Callable[[Table], Relation], exact: bool) -> BoundBranch:
        tables: dict[tuple[str, ...], Table] = {}
        session = session_of(branch.sql, self.dialect)

        def relation(parts: tuple[str, ...]) -> Relation:
            table, completed = self.matcher.table(parts, branch), session.completing(parts)
            tables[parts] = table if table.model or completed == parts else self.matcher.table(completed, branch)
            return relation_for(tables[parts])

        return BoundBranch(branch, cached_bind(branch.sql, self.dialect, relation, exact), tables)

    def warehouse_on(self, side: Side) -> WarehouseFacts:
        def columns(table: Table) -> tuple[Schema, bool]:
            found = self.diff_of(table)
            if found is None:
                shape = self.shape(table)
                # While a model's columns are worked out, it sees its own table as its first build does: with none.
                is_first_build = table.is_earlier_build and replace(table, is_earlier_build=False) in self._following
                return (shape.columns, True) if shape.is_listed else ((), is_first_build)
            diff, adopted = found.diff, _adopted(found.diff, side)
            before = tuple(
                replace(column, name=diff.new_path(column.name)) if column.name.lower() in adopted else column
                for column in diff.before.columns
            )
            if diff.expressions or diff.overlapping:  # a repaired model reads the columns that were added
                before += tuple(column for column in diff.added if added_mark(column.name) in adopted)
            return diff.columns_after() if side.is_after else before, diff.before.is_listed

        return WarehouseFacts(columns, self._changes.names, self._changes.words)

    @property
    def _changes(self) -> "_Changes":
        if self._summary is None:
            names = tuple(diff.name for diff in self.diffs.values())
            words = frozenset().union(*(diff.words for diff in self.diffs.values()))
            self._summary = _Changes(names, frozenset(name.table for name in names), words)
        return self._summary

    def shape(self, table: Table) -> Shape:
        """An unchanged table's columns. A model's own SQL knows them better than the catalog does."""
        table = replace(table, is_earlier_build=False)
        if table in self._shapes:
            return self._shapes[table]
        if self._unchanged:
            return self._shapes.setdefault(table, self._unchanged.shape(table))
        if table in self._following or len(self._following) >= limits.UPSTREAM_DEPTH:
            return listed(self.matcher.columns(table))
        shape = self._shape_from_sql(table) if table.model else Shape()
        if not shape.is_listed and (columns := self.matcher.columns(table)):
            shape = listed(columns)
        self._shapes[table] = shape
        return shape

    def _shape_from_sql(self, table: Table) -> Shape:
        model = self.project.models[table.model]
        if model.rules.adds_columns:
            return Shape()
        self._following.append(table)
        try:
            rendered = model.branches(self.warehouse_on(BEFORE), {})
            if any(each.is_earlier_build for each in rendered[0].inspected) and not self.matcher.columns(table):
                return Shape()  # even its first build goes by a table that is already there
            branches = {each.sql: each for each in rendered}.values()
            alone = (result_for(table, self._bind_alone(each)) for each in branches)
            results = list(takewhile(lambda result: result and not result.is_open, alone))
            if len(results) < len(branches):  # only a `*` needs the columns of the models above
                results = [result_for(table, branch) for branch in self.bind(model, BEFORE)]
            return shape_of(results)
        except CannotTell:
            return Shape()
        finally:
            self._following.pop()

    def _relation(self, table: Table, side: Side) -> Relation:
        if found := self.diff_of(table):
            if (key := (id(found.diff), side)) not in self._sides:
                renamed = None if side.is_after else _adopted(found.diff, side)
                self._sides[key] = side_of(found.diff, self.dialect, renamed, is_lenient=not side.is_after)
            return self._sides[key]
        if table not in self._relations:
            relation = relation_of(table.identity, self.shape(table), self.dialect)
            if replace(table, is_earlier_build=False) not in self._shapes:
                return relation  # its columns are still being worked out
            self._relations[table] = relation
        return self._relations[table]


def result_for(table: Table, branch: BoundBranch) -> Relation | None:
    """The query whose result the table holds."""
    statements = branch.own_statements
    if any(item.offset >= branch.rendered.own_start for item in branch.bound.unparsed) and len(statements) < 2:
        return None
    creating = [each for each in statements if each.builds and Name.of(*each.builds).agrees_with(table.name)]
    if creating:
        return creating[-1].result
    return statements[0].result if len(statements) == 1 and statements[0].is_query else None


def parse_problem(branch: BoundBranch) -> str:
    """Why the model's own SQL has no query, if that is because it does not parse; otherwise empty."""
    unparsed = [item for item in branch.bound.unparsed if item.offset >= branch.rendered.own_start]
    if not unparsed or any(query_text(branch.bound, statement) for statement in branch.own_statements):
        return ""
    return without_internal_names(f"its SQL cannot be read as {branch.bound.dialect.name}: {unparsed[0].reason}")


def shape_of(results: list[Relation | None]) -> Shape:
    """A model's columns, given its result in each branch, the default first."""
    if results[0] is None:
        return Shape()
    names = [[field.name for field in result.fields] if result else None for result in results]
    varies = any(other != names[0] for other in names) or any(result and result.is_open for result in results)
    columns = tuple(Column(catalog_name(field)) for field in results[0].fields if field.name)
    flat = frozenset(column.name for column in columns if "." in column.name)
    return Shape(columns, is_listed=not results[0].is_open, has_more=varies, flat=flat)


def catalog_name(field: Field) -> str:
    """As a catalog would show it: Snowflake's plain names in the letter case of the SQL, if that is lower."""
    return field.spelling if field.spelling == field.name.lower() else field.name


def _least_certain(answers: list[Found]) -> Found:
    """Of several tables that fit one change. In `from raw.orders join {table}`, more than a column points to it."""
    least = min(reversed(answers), key=lambda each: (each.fit, each.is_any_table))
    return least._replace(is_any_table=all(each.is_any_table for each in answers))


def _adopted(diff: SchemaDiff, side: Side) -> Collection[str]:
    return diff.renames if diff.is_adopted else {o.column for o in side.adopted if o.table == diff.key}
