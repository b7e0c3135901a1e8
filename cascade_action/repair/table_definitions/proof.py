"""Proves that patched definitions make the tables that the originals did, once the renames are applied to those.

It is given whole files and renders and parses them afresh. It knows nothing of how they were edited.
"""

from sqlglot import exp

from cascade_action.repair.table_definitions.statements import is_definition, match_of, table_of
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import BEFORE, ProjectBinder
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.proof import Disproved, paired
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import Overlay


def prove_definitions(binder: ProjectBinder, baseline: Baseline, diff: SchemaDiff, patched: Overlay) -> None:
    """Raises `Disproved`, or `CannotTell` if the patched model cannot be rendered."""
    model = baseline.model
    if objection := model.rules.objection_to_text(patched):
        raise Disproved(objection)
    for before, after in paired(baseline.branches, binder.bind(model, BEFORE, patched), model.rules.template_language):
        if _other_sql(before) != _other_sql(after):
            raise Disproved("other SQL would change too")
        for ours, theirs in zip(before.bound.statements, after.bound.statements, strict=True):
            if is_definition(ours.node):
                _compare(binder, before, diff, ours.node, theirs.node)


def _other_sql(branch: BoundBranch) -> list[str]:
    bound = branch.bound
    texts = ["" if is_definition(each.node) else bound.sql[each.start : each.end] for each in bound.statements]
    return texts + [each.text for each in bound.unparsed]


def _compare(binder: ProjectBinder, branch: BoundBranch, diff: SchemaDiff, before: exp.Expr, after: exp.Expr) -> None:
    dialect, expected = binder.dialect, before.copy()
    was, now = (list(each.find_all(exp.Identifier)) for each in (expected, after))
    for ours, theirs in zip(was, now, strict=False):
        new = diff.renames.get(ours.name.lower())
        if new and not _is_other_name(ours) and match_of(binder, branch, table_of(ours, expected), diff):
            if isinstance(ours.parent, exp.Column) and ours.parent.table:
                raise Disproved(f"{ours.parent.sql(dialect.grammar)} may or may not be that column")
            wanted = dialect.fold(diff.stored(new, dialect), quoted=True)
            if dialect.fold(theirs.name, theirs.quoted) != wanted:
                raise Disproved(f"{ours.name} would not become {new} everywhere")
            ours.replace(theirs.copy())
    if expected.sql(dialect.grammar) != after.sql(dialect.grammar):
        raise Disproved("more would change than that column, as when the same text also defines another table")
    if unread := diff.renames.keys() & {each.name.lower() for each in after.find_all(exp.Var)}:
        raise Disproved(f"{min(unread)} may or may not be that column")
    columns = [each.name.lower() for each in after.find_all(exp.ColumnDef) if not each.find_ancestor(exp.DataType)]
    if len(set(columns)) < len(columns):
        raise Disproved("it has the new column too")


def _is_other_name(name: exp.Identifier) -> bool:
    """That of a struct's field, a table, a constraint or an index."""
    named = (exp.Table, exp.Constraint, exp.IndexColumnConstraint, exp.Schema)
    is_label = isinstance(name.parent, named) and name.arg_key != "expressions"
    return is_label or name.find_ancestor(exp.DataType) is not None
