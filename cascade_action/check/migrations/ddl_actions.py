"""What one parsed action of an ALTER TABLE does to the table's columns."""

from sqlglot import exp

from cascade_action.check.migrations import operations as ops
from cascade_action.check.migrations.ddl_kinds import is_only_a_cast
from cascade_action.model.change import Change, Kind
from cascade_action.model.schema import Column

_NO_CHANGE = (exp.AddConstraint, exp.AlterSet, exp.AlterIndex, exp.AlterSortKey, exp.AlterDistStyle, exp.Cluster)


def changes_of(action: exp.Expr, dialect: str) -> list[Change] | None:
    """None if Cascade cannot tell."""
    if isinstance(action, exp.RenameColumn):
        old = name_of(action.this)
        new = old[: old.rfind(".") + 1] + action.args["to"].name
        return [Change(Kind.RENAME, old, new, evidence=("ALTER TABLE renames it",))]
    if isinstance(action, exp.Drop):
        return [ops.removal(name) for name in _dropped_columns(action)]
    if isinstance(action, exp.ColumnDef | exp.Schema):
        added = (column_of(each, dialect) for each in action.find_all(exp.ColumnDef))
        return [ops.addition(column.name, column.type) for column in added]
    if isinstance(action, exp.AlterColumn):
        kind, nullable, using = (action.args.get(key) for key in ("dtype", "allow_null", "using"))
        changes = [ops.new_type(action.name, kind.sql(dialect))] if kind else []
        if using and not is_only_a_cast(using.sql(dialect), action.name):
            changes = [ops.other_values(action.name, changes[0].to or "")]
        return changes if nullable is None else [*changes, ops.nullability(action.name, nullable)]
    return [] if isinstance(action, _NO_CHANGE) else None


def column_of(definition: exp.ColumnDef, dialect: str) -> Column:
    return Column(definition.name, definition.kind.sql(dialect) if definition.kind else "")


def _dropped_columns(action: exp.Drop) -> list[str]:
    if action.kind not in ("COLUMN", "COLUMNS"):
        return []
    nodes = action.walk(prune=lambda node: isinstance(node, exp.Column))
    return [name_of(node) for node in nodes if isinstance(node, exp.Column | exp.Identifier)]


def name_of(node: exp.Expr) -> str:
    if isinstance(node, exp.Table):
        return ".".join(part.name for part in node.parts).lower()
    return ".".join(part.name for part in node.parts) if isinstance(node, exp.Column) else node.name
