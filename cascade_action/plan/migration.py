"""The DDL that makes a change, and the DDL that takes it back. What no DDL can do is said in words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from cascade_action.detect import retyping, same_family
from cascade_action.detect.nesting import Tree
from cascade_action.model.change import Change, Kind, Retyping
from cascade_action.model.plan import Migration, Script
from cascade_action.plan.bridge import bridge
from cascade_action.plan.column_types import is_type
from cascade_action.plan.moves import moving, new_name
from cascade_action.plan.table import PlanTable, TableKind
from cascade_action.plan.view_ddl import around_views
from cascade_action.plan.views import DependentView
from cascade_action.plan.warehouses import Warehouse

_ORDER = (Kind.DROP, Kind.RETYPE, Kind.RENAME, Kind.MOVE_TABLE)  # each uses the names that the later ones change
_WITHOUT_MEMBERS = ("array", "map", "struct", "record", "row")


def migration(
    table: PlanTable, changes: Sequence[Change], warehouse: Warehouse | None, views: Sequence[DependentView] = ()
) -> Migration:
    view = bridge(table, changes, warehouse) if warehouse and table.kind is not TableKind.EPHEMERAL else None
    if warehouse and table.kind is TableKind.TABLE:
        ordered = sorted(changes, key=lambda change: _ORDER.index(change.kind))
        alterations = _Alterations(table, warehouse)
        # The views come back before any rename, which they then follow.
        refused = [change for change in ordered if views and change.kind in warehouse.views_refuse]
        others = [change for change in ordered if change not in refused]
        new = {view.name: view.new_query for view in views if view.new_query}
        old = {view.name: view.query for view in views if view.new_query}
        made = around_views(_joined(map(alterations.make, refused)), views, new, warehouse)
        taken_back = around_views(_joined(map(alterations.take_back, reversed(refused))), views, old, warehouse)
        forward = _joined([made, *map(alterations.make, others)])
        rollback = _joined([*map(alterations.take_back, reversed(others)), taken_back])
    else:
        forward = Script(by_hand=(_why_no_ddl(table),))
        rollback = Script(by_hand=("Take the change back in the way that it was made.",))
    if view and warehouse:
        rollback = replace(rollback, statements=(warehouse.drop_view.format(view=view.name), *rollback.statements))
    return Migration(
        dialect=warehouse.dialect.name if warehouse else None,
        forward=_atomic(forward, warehouse),
        rollback=_atomic(rollback, warehouse),
        losses=tuple(filter(None, (_loss(change, table) for change in changes))),
        bridge=view,
        views=tuple(each.name for each in views),
    )


@dataclass(frozen=True)
class _Alterations:
    table: PlanTable
    warehouse: Warehouse

    def make(self, change: Change) -> Script:
        if change.kind is Kind.MOVE_TABLE:
            return moving(self.table.name, new_name(self.table, change), self.warehouse)
        if Tree(self.table.schema).parent(change.column):
            return Script(by_hand=(f"{change.column} is a nested field, for which Cascade writes no DDL.",))
        if refusal := self.warehouse.refusals.get(change.kind):
            title = self.warehouse.title
            return Script(by_hand=(f"Change {change.column} by hand. On {title} that gets no DDL: {refusal}.",))
        if change.kind is Kind.RENAME:
            script = self._rename(change.column, change.to or "")
        elif change.kind is Kind.RETYPE:
            script = self._retype(change.column, change.was or "", change.to or "")
        else:
            script = self._alter(f"DROP COLUMN {self.warehouse.identifier(change.column)}")
        caution = self.warehouse.cautions.get(change.kind)
        return replace(script, cautions=(caution,)) if caution and script.statements else script

    def take_back(self, change: Change) -> Script:
        if change.kind is Kind.MOVE_TABLE:
            return moving(new_name(self.table, change), self.table.name, self.warehouse)
        if self.make(change).by_hand:
            return Script(by_hand=(f"Take back the change to {change.column} in the way that it was made.",))
        if change.kind is Kind.RENAME:
            return self._rename(change.to or "", change.column)
        old_type = change.was or change.type
        if not self._can_be_written(old_type):
            return Script(by_hand=(f"Restore {change.column}: the catalog's type for it ('{old_type}') is not SQL.",))
        if change.kind is Kind.RETYPE:
            script = self._retype(change.column, change.to or "", old_type)
            caution = f"Values written to {change.column} since then may not fit {old_type} exactly."
            return replace(script, cautions=(caution,)) if script.statements else script
        return self._alter(
            self.warehouse.add_column.format(column=self.warehouse.identifier(change.column), type=old_type)
        )

    def _rename(self, old: str, new: str) -> Script:
        return Script((self.warehouse.renaming(self.table.name, old, new),))

    def _retype(self, name: str, old: str, new: str) -> Script:
        if not self.warehouse.retypes_in_place(old, new):
            task = (
                f"Cascade knows no DDL for {self.warehouse.title} that turns {name} from {old or 'its type'} into "
                f"{new} in place: rebuild the table with a cast, or copy the values to a new column."
            )
            return Script(by_hand=(task,))
        column = self.warehouse.identifier(name)
        cast = f" USING CAST({column} AS {new})" if self._needs_cast(old, new) else ""
        return self._alter(self.warehouse.retype_column.format(column=column, type=new) + cast)

    def _needs_cast(self, old: str, new: str) -> bool:
        """Whether PostgreSQL needs `USING`. It is avoided, since an explicit cast silently truncates text."""
        implicit = same_family(new, "text") or retyping(old, new) in (Retyping.WIDENING, Retyping.NARROWING)
        return self.warehouse.retypes_by_cast and not implicit

    def _can_be_written(self, type_: str) -> bool:
        is_whole = self.warehouse.has_untyped_containers or type_.lower() not in _WITHOUT_MEMBERS
        return is_whole and is_type(type_, self.warehouse.dialect)

    def _alter(self, action: str) -> Script:
        return Script((f"ALTER TABLE {self.warehouse.relation(self.table.name)} {action}",))


def _why_no_ddl(table: PlanTable) -> str:
    if table.kind in (TableKind.MODEL, TableKind.EPHEMERAL):
        source = table.file or "its dbt project"
        return f"The next build of {table.name} could undo any DDL: make the change in {source}."
    if table.kind is TableKind.VIEW:
        return f"{table.name} is a view, or is written anew like one: make the change in its definition."
    return f"Cascade writes no DDL for {table.platform}: make the change there, or choose a dialect with --dialect."


def _loss(change: Change, table: PlanTable) -> str | None:
    """The data that a rollback cannot restore. A view holds none; a snapshot or an incremental model may."""
    if table.kind in (TableKind.EPHEMERAL, TableKind.VIEW):
        return None
    if change.kind is Kind.DROP and table.kind is TableKind.MODEL:
        return f"The values of {change.column} come back only if they can be built again."
    if change.kind is Kind.DROP:
        return f"The values of {change.column} are lost. It comes back empty, last, and without default or constraints."
    if change.kind is Kind.RETYPE and change.retyping is not Retyping.WIDENING:
        return f"Whatever is rounded, cut or respelled when {change.column} becomes {change.to} is lost."
    return None


def _joined(scripts: Iterable[Script]) -> Script:
    parts = list(scripts)
    return Script(
        statements=tuple(statement for part in parts for statement in part.statements),
        by_hand=tuple(dict.fromkeys(task for part in parts for task in part.by_hand)),
        cautions=tuple(dict.fromkeys(caution for part in parts for caution in part.cautions)),
    )


def _atomic(script: Script, warehouse: Warehouse | None) -> Script:
    if warehouse is None or len(script.statements) < 2:
        return script
    if warehouse.transactional:
        return replace(script, statements=("BEGIN", *script.statements, "COMMIT"))
    return replace(script, cautions=(*script.cautions, "If a statement fails, those before it stay in effect."))
