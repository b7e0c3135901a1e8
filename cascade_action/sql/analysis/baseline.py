"""What a model meant before the change. This is what any patch of it has to mean afterwards.

A model that was already repaired, wholly or in part, is read against the names that it was written for.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlglot import exp

from cascade_action.sql.analysis.name_resolver import Fit
from cascade_action.sql.analysis.project_binder import BEFORE, Found, ProjectBinder, Side
from cascade_action.sql.binding.sources import name_of
from cascade_action.sql.binding.values import Entry, Field, Origin, Relation, reads_of
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import UNKNOWN, UNKNOWN_VALUE, Name, Table
from cascade_action.sql.rules import RowHistory
from cascade_action.sql.schema_diff import SchemaDiff, causes_of
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.table_relations import added_mark
from cascade_action.sql.text import Overlay
from cascade_action.util.lazy import cached_property


@dataclass(frozen=True)
class Baseline:
    model: Model
    side: Side
    branches: list[BoundBranch]
    diffs: dict[str, SchemaDiff]  # of the tables that it reads, by key
    found: dict[str, Found]  # why it is held to read each

    @property
    def unsure(self) -> list[Found]:
        """The changed tables that it may or may not read."""
        return [each for each in self.found.values() if each.fit is Fit.MAYBE]

    def new_name(self, origin: Origin | None) -> str | None:
        diff = self.diffs.get(origin.table) if origin else None
        return diff.renames.get(origin.column) if diff and origin else None

    @property
    def has_duplicate_columns(self) -> bool:
        return any(diff.duplicate_columns for diff in self.diffs.values())

    @cached_property
    def dropped(self) -> frozenset[Origin]:
        """The columns that are gone with nothing to take their place."""
        gone = frozenset(Origin(key, column) for key, diff in self.diffs.items() for column in diff.drops)
        return gone - self.derived

    @cached_property
    def derived(self) -> frozenset[Origin]:
        """The columns in whose place readers need an expression."""
        diffs = self.diffs.items()
        return frozenset(
            Origin(key, column) for key, diff in diffs for column in (*diff.expressions, *diff.overlapping)
        )

    def only_carries_dropped(self, entry: Entry) -> bool:
        return isinstance(entry, Field) and bool(entry.value.carries) and entry.value.carries <= self.dropped

    @property
    def is_breaking(self) -> bool:
        return any(diff.is_breaking for diff in self.diffs.values())

    @cached_property
    def history(self) -> RowHistory:
        return self.model.rules.history(self.branches)

    @property
    def words(self) -> frozenset[str]:
        return frozenset().union(*(diff.words for diff in self.diffs.values()))

    @property
    def causes(self) -> tuple[str, ...]:
        """The causes of the changes that it uses, or else those of all the changed tables that it reads."""
        used = {touch.origin.table for branch in self.branches for touch in branch.notes.touches}
        used |= {
            o.table
            for branch in self.branches
            for each in branch.bound.statements
            for o in reads_of(each.result.entries)
        }
        diffs = [diff for key, diff in self.diffs.items() if key in used] or self.diffs.values()
        return causes_of(diffs)


def baseline_of(binder: ProjectBinder, model: Model, overlay: Overlay | None = None) -> Baseline:
    branches = binder.bind(model, BEFORE, overlay)
    found = binder.diffs_read_by(branches)
    is_ruled_out = not found and model.rules.has_name_patterns
    added = {column.name.lower() for each in found.values() for column in each.diff.added}
    is_any = all(each.is_any_table for each in found.values())
    if is_any and not any(_uses_changed_column(binder, each, added) for each in branches):
        found = {}
    tables = () if found or is_ruled_out else (table for branch in branches for table in branch.tables.values())
    if any(UNKNOWN_VALUE in table.name.table for table in tables):
        raise CannotTell("it takes a table's name from a query or from a var that has no value here")
    diffs = {key: each.diff for key, each in found.items()}
    adopted = {origin for branch in branches for origin in branch.notes.fallbacks}
    for diff in diffs.values():
        adopted.update(_adopted_by_name(diff, model, branches, overlay or {}))
        if diff.reuses_names and any(origin.table == diff.key for origin in adopted):
            adopted.update(Origin(diff.key, column) for column in diff.renames)
    side = Side(frozenset(adopted))
    return Baseline(model, side, binder.bind(model, side, overlay) if adopted else branches, diffs, found)


def source_maps_of(binder: ProjectBinder, baseline: Baseline) -> SourceMaps:
    return baseline.model.source_maps(binder.warehouse_on(baseline.side), baseline.words)


def _uses_changed_column(binder: ProjectBinder, branch: BoundBranch, added: set[str]) -> bool:
    """Whether it names a changed column, and none that the changed table lacks, which would show another table."""
    lacking = {key[1] for key in branch.notes.faults if isinstance(key, tuple) and key[0] == "unbound"} - added
    is_named = any(isinstance(touch.node, exp.Identifier | exp.Column) for touch in branch.notes.touches)
    fitting = [(node, relation) for node, relation in branch.notes.tables if lacking and reads_of(relation.entries)]
    others = {Name.of(*name_of(node)) for node, relation in fitting if _asked_of(node, relation) & lacking}
    if not is_named or (lacking and len(branch.tables) == 1):
        return False
    if not others:
        return True
    apart = {name: Table(Name("", "", f"{UNKNOWN}other_{name.dotted}")) for name in others}
    rest = binder.bind_branch(replace(branch.rendered, tables={**branch.rendered.tables, **apart}), BEFORE)
    return rest.tables == branch.tables or _uses_changed_column(binder, rest, added)


def _asked_of(table: exp.Expr, relation: Relation) -> set[str]:
    """The columns that a table lacks, and that are taken by its alias or that of a `(select * from …)` around it."""
    select, own = table.parent_select, {field.name.lower() for field in relation.fields}
    if select and isinstance(select.parent, exp.Subquery) and select == exp.select("*").from_(table.copy()):
        table, select = select.parent, select.parent_select
    columns = (each for each in select.find_all(exp.Column) if each.parent_select is select) if select else ()
    names = {each.name.lower() for each in columns if each.table and each.table.lower() == table.alias.lower()}
    return {name for name in names - own if UNKNOWN_VALUE not in name}


def _adopted_by_name(diff: SchemaDiff, model: Model, branches: list[BoundBranch], overlay: Overlay) -> Iterator[Origin]:
    """The signs of adoption that binding does not show."""
    is_noted = diff.reuses_names and diff.note in model.text(overlay)
    lists_columns, picks = any(branch.rendered.inspected for branch in branches), model.rules.picks_column
    for old, new in diff.renames.items():
        if is_noted or (lists_columns and picks(new, overlay) and not picks(old, overlay)):
            yield Origin(diff.key, old)
    for column in diff.added:
        name = column.name.lower()
        guessed = (ref for branch in branches for ref in branch.notes.references if ref.is_guess)
        is_unbound = any(("unbound", name) in branch.notes.faults for branch in branches)
        if is_unbound or any(reference.name.name.lower() == name for reference in guessed):
            yield Origin(diff.key, added_mark(name))
