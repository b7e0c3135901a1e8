"""What binding alone does not show of a model that a template makes."""

from collections.abc import Iterator
from dataclasses import replace

from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder, Side
from cascade_action.sql.analysis.uses import unreached
from cascade_action.sql.binding.values import Origin
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.text import Overlay


def with_generated_names(binder: ProjectBinder, baseline: Baseline, overlay: Overlay | None = None) -> Baseline:
    """The baseline, having adopted each rename without which the model does not bind.

    It is for SQL that is made from a table's columns, and so has the old names for as long as the table does.
    """
    if not any(branch.rendered.inspected for branch in baseline.branches):
        return baseline
    for origin in (Origin(key, old) for key, diff in baseline.diffs.items() for old in diff.renames):
        if origin not in baseline.side.adopted and (faults := _faults(baseline.branches)):
            side = Side(baseline.side.adopted | {origin})
            branches = binder.bind(baseline.model, side, overlay)
            if _faults(branches) < faults:
                baseline = replace(baseline, side=side, branches=branches)
    return baseline


def unrendered_reads(binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> list[CannotTell]:
    """Text in no branch that names an old column or a changed table. An edit to the rest would be half an edit."""
    if not baseline.is_breaking:
        return []
    return list(unreached(baseline, maps)) or list(_unrendered_tables(binder, baseline))


def columns_read(branches: list[BoundBranch]) -> set[Origin]:
    return {touch.origin for branch in branches for touch in branch.notes.touches}


def _unrendered_tables(binder: ProjectBinder, baseline: Baseline) -> Iterator[CannotTell]:
    for gap in baseline.branches[0].rendered.unrendered:
        for diff in (found.diff for table in gap.tables if (found := binder.diff_of(table))):
            is_repaired = diff.successors and all(diff.is_followed_in(gap.text, old) for old in diff.successors)
            if diff.is_breaking and not is_repaired:
                yield CannotTell(f"{diff.table} is in {gap.place}", gap.line)


def _faults(branches: list[BoundBranch]) -> set[object]:
    return {key for branch in branches for key in branch.notes.faults}
