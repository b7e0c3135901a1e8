"""The incremental models that refuse a wider type: with `on_schema_change='fail'`, dbt stops until one is rebuilt."""

import re
from collections.abc import Iterator

from sqlglot import exp

from cascade_action.model.change import Change
from cascade_action.repair.dbt.project.inventory import Inventory
from cascade_action.repair.dbt.readers import candidates
from cascade_action.repair.dbt.schema_yaml.unrendered import Problem
from cascade_action.sql.analysis.baseline import Baseline, baseline_of
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.binding.values import Origin
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.rules import RowHistory
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.text import line_at

_SETTING = "on_schema_change"
_SIZED_TEXT = re.compile(r"(?:varchar|character varying)\s*\(\d+\)", re.IGNORECASE)
# Their result's type follows that of their arguments.
_KEEPS_TYPE = (
    *(exp.Column, exp.Alias, exp.Paren, exp.Neg, exp.Add, exp.Sub, exp.Mul, exp.Abs, exp.Case, exp.If, exp.Window),
    *(exp.Coalesce, exp.Nullif, exp.Greatest, exp.Least, exp.Min, exp.Max, exp.Sum, exp.AnyValue),
    *(exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue),
)


def full_refreshes(inventory: Inventory, binder: ProjectBinder, diff: SchemaDiff) -> Iterator[Problem]:
    """A problem for each model that needs one. Any other retype is reported by `blockers.remaining`."""
    widened = {name: change for name, change in diff.retypes.items() if not (change.breaking or _is_longer(change))}
    for path in sorted(candidates(inventory, diff)) if widened else ():
        node, model = inventory.nodes[path], binder.project.models[path]
        if _SETTING not in inventory.search.text(path) and node.setting(_SETTING) != "fail":
            continue
        try:
            baseline = baseline_of(binder, model)
        except CannotTell as problem:
            if binder.may_read(model, diff, problem) and node.setting(_SETTING) == "fail":
                reason = f"it may need a full refresh for the wider types of {diff.table}, but {problem.reason}"
                yield path, CannotTell(reason, problem.line)
            continue
        modes = {branch.rendered.config.get(_SETTING) or node.setting(_SETTING) for branch in baseline.branches}
        if "fail" not in modes or baseline.history is not RowHistory.KEPT or node.section != "models":
            continue
        stored = {column.name.lower(): column.type.lower() for column in binder.matcher.columns(node.table) or ()}
        text = inventory.search.text(path)
        for name, change in widened.items():
            outputs = _outputs_typed_by(baseline, Origin(diff.key, name))
            if any(stored.get(output) != (change.to or "").lower() for output in outputs):  # else it was rebuilt
                reason = (
                    f"{diff.table}.{change.column} becomes {change.to}, which on_schema_change='fail' refuses: "
                    f"run `dbt run --full-refresh --select {node.name}`"
                )
                yield path, CannotTell(reason, line_at(text, max(text.find(_SETTING), 0)))


def _is_longer(change: Change) -> bool:
    """dbt lengthens a text column by itself before it compares the types."""
    return all(_SIZED_TEXT.fullmatch(each or "") for each in (change.was, change.to))


def _outputs_typed_by(baseline: Baseline, origin: Origin) -> set[str]:
    """The model's columns that are this one, or a value such as `coalesce(it, 0)` or `max(it)`."""
    found = set()
    for branch in baseline.branches:
        computed = {_alias_typed_by(touch.node) for touch in branch.notes.touches if touch.origin == origin}
        for column in (column for statement in branch.own_statements for column in statement.result.fields):
            if origin in column.value.carries or (origin in column.value.reads and column.name.lower() in computed):
                found.add(column.name.lower())
    return found


def _alias_typed_by(node: exp.Expr) -> str | None:
    while isinstance(node.parent, _KEEPS_TYPE):
        is_test = isinstance(node.parent, exp.Case | exp.If) and node.arg_key == "this"
        if is_test or node.arg_key == "partition_by":
            return None
        node = node.parent
    return node.alias.lower() if isinstance(node, exp.Alias) else None
