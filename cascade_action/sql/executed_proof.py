"""The executed proof: a model's SQL before and after its patch, run on the same made-up rows."""

from dataclasses import replace
from typing import TYPE_CHECKING

from cascade_action.model.patch import Outcome, RunResult
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.binding.scope import known
from cascade_action.sql.binding.statements import Statement, query_text
from cascade_action.sql.binding.values import Field
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.dialects import Clause, Sight
from cascade_action.sql.names import Table
from cascade_action.sql.proof import Proved

if TYPE_CHECKING:
    from cascade_action.sql.execution import Input


def executed(binder: ProjectBinder, baseline: Baseline, proved: Proved) -> RunResult:
    """Runs the first query that the patch alters, in the first branch that has one."""
    if baseline.side.adopted or any(diff.is_adopted for diff in baseline.diffs.values()):
        return RunResult(Outcome.NOT_RUN, "it was partly repaired by hand, so the original runs on neither schema")
    if any(diff.duplicate_columns.keys() - map(str.lower, diff.ended.values()) for diff in baseline.diffs.values()):
        return RunResult(Outcome.NOT_RUN, "its table had both names, and made-up rows would not hold the same in each")
    for before, after in proved.pairs:
        for ours, theirs in zip(before.own_statements, after.own_statements, strict=False):
            old_sql, new_sql = query_text(before.bound, ours), query_text(after.bound, theirs)
            if old_sql == new_sql:
                continue
            if _alias_hides_column(before) or _alias_hides_column(after):
                return RunResult(Outcome.NOT_RUN, "an alias hides a column, which in DuckDB it would not")
            from cascade_action.sql.execution import same_rows

            inputs = [_input(binder, parts, table) for parts, table in (after.tables | before.tables).items()]
            renamed, dropped = proved.outputs[ours.builds].renamed, proved.outputs[ours.builds].dropped
            if not ours.is_query or baseline.model.rules.counts_rows_only:
                renamed, dropped = _followed(baseline, _selected(before, ours), _selected(after, theirs))
            return same_rows(old_sql, new_sql, binder.dialect.grammar, inputs, renamed, dropped)
    return RunResult(Outcome.NOT_RUN, "only queries are run, and the patch alters none")


def _alias_hides_column(branch: BoundBranch) -> bool:
    if branch.bound.dialect.sight.get(Clause.WHERE) is not Sight.ALIAS_FIRST:
        return False
    return any(
        column.field.value != field.value
        for name, (source, field), scope, _ in branch.notes.references
        if scope and source is None
        for column in known(scope.columns, name.name)
    )


def _input(binder: ProjectBinder, parts: tuple[str, ...], table: Table) -> "Input":
    from cascade_action.sql.execution import Input, changed_input

    found = binder.diff_of(table)
    shape = found.diff.before if found else binder.shape(table)
    if found is None:
        return Input(".".join(parts), shape.exact_columns)
    changed = changed_input(".".join(parts), shape.exact_columns, found.diff, binder.dialect)
    return changed if changed.derived or changed.overlapping else replace(changed, added=())


def _selected(branch: BoundBranch, statement: Statement) -> list[Field]:
    """The columns of a statement's own query, before a column list gives them other names."""
    query = statement.node if statement.is_query else statement.node.expression
    while query.key != "select" and query.args.get("this"):
        query = query.this
    made = next((by_projection for select, by_projection in branch.notes.selects if select is query), [])
    return [entry for entries in made for entry in entries if isinstance(entry, Field)]


def _followed(baseline: Baseline, before: list[Field], after: list[Field]) -> tuple[dict[str, str], set[str]]:
    """The outputs that are renamed, and those that are dropped, where binding has shown that no one uses them."""
    gone = [field for field in before if baseline.only_carries_dropped(field)]
    kept = [field for field in before if field not in gone]
    renamed = {ours.name: theirs.name for ours, theirs in zip(kept, after, strict=False) if ours.name != theirs.name}
    return renamed, {field.name for field in gone}
