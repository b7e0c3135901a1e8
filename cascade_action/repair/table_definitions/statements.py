"""Finds the statements that define a table by its columns, and which table each name in one belongs to."""

from sqlglot import exp

from cascade_action.sql.analysis.project_binder import Found, ProjectBinder
from cascade_action.sql.binding.sources import name_of
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.names import Name
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.session import session_of


def is_definition(node: exp.Expr) -> bool:
    """Whether it is `create table t (…)`. A temporary table is the session's own, whatever it is called."""
    is_table = isinstance(node, exp.Create) and node.kind == "TABLE" and isinstance(node.this, exp.Schema)
    return is_table and not node.expression and not node.find(exp.TemporaryProperty)


def table_of(name: exp.Expr, definition: exp.Expr) -> exp.Table:
    """The table that is defined; within `references raw.users (…)`, that one."""
    table = (name.find_ancestor(exp.Reference) or definition).find(exp.Table)
    assert table
    return table


def match_of(binder: ProjectBinder, branch: BoundBranch, table: exp.Table, diff: SchemaDiff) -> Found | None:
    """Whether it is the diff's table, or may be. One whose whole name is a hole does not count."""
    if Name.of(*name_of(table)).table != diff.name.table:
        return None
    parts = session_of(branch.rendered.sql, binder.dialect).completing(name_of(table))
    found = binder.diff_of(binder.matcher.table(parts, branch.rendered))
    return found if found and found.diff.key == diff.key else None
