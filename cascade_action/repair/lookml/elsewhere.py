"""What a person has to know of a view's parts outside its own file. The engine reports only that file."""

from collections.abc import Iterator

from sqlglot import exp

from cascade_action.model.patch import Leftover, Role
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.sql.analysis.baseline import Baseline, baseline_of, source_maps_of
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.binding.statements import offset_of
from cascade_action.sql.source_map import SourceMap, Span
from cascade_action.sql.text import has_word, line_at


def leftovers_elsewhere(binder: ProjectBinder, model: LookmlModel) -> Iterator[Leftover]:
    """Raises `CannotTell`, as the engine then does."""
    views = [view for each in model.variants for view in each.owner.lineage()]
    is_spread = any(layer.span.path != model.path for view in views for layer in view.layers)
    needs_person = any(diff.drops or diff.retypes for diff in binder.diffs.values())
    if not ((is_spread and needs_person) or any(view.missing for view in views)) or not binder.may_reach_change(model):
        return
    baseline = baseline_of(binder, model)
    if baseline.is_breaking and not baseline.unsure:
        yield from _in_missing_parents(model, baseline)
        yield from _in_other_files(binder, model, baseline)


def _in_missing_parents(model: LookmlModel, baseline: Baseline) -> Iterator[Leftover]:
    """A view that has a column's new name has been seen to."""
    for view in [each.owner for each in model.variants if each.owner.missing and model.kind == "view"][:1]:
        text = " ".join(node.value.lower() for node in view.node.walk() if node.is_sql)
        for diff in (each for each in baseline.diffs.values() if not each.built):
            for old in sorted(diff.old_names):
                if not has_word(text, diff.leaf(old)) and not has_word(text, diff.successors.get(old, old).lower()):
                    reason = (
                        f"the view {view.name} has fields from {view.missing[0]}, which is not in this repository, "
                        f"and they may read {old} of {diff.table}"
                    )
                    yield Leftover(model.path, line_at(model.text({}), view.layers[0].span.start), reason, diff.causes)


def _in_other_files(binder: ProjectBinder, model: LookmlModel, baseline: Baseline) -> Iterator[Leftover]:
    maps = source_maps_of(binder, baseline)
    for branch in baseline.branches:
        for touch in (each for each in branch.notes.touches if each.role is not Role.CARRIES):
            diff, column = baseline.diffs[touch.origin.table], touch.origin.column
            retype = diff.retypes.get(column)
            span = _written_at(maps.of(branch), touch.node)
            if span and span.path != model.path and (touch.origin in baseline.dropped or (retype and retype.breaking)):
                happened = f"now has the type {retype.to}" if retype else "was dropped"
                reason = (
                    f"{diff.table}.{diff.columns[column]} {happened}, and the {model.kind} {model.name} reads it here"
                )
                yield Leftover(span.path, line_at(maps.texts[span.path], span.start), reason, diff.causes)


def _written_at(source: SourceMap, node: exp.Expr | None) -> Span | None:
    offset = offset_of(node) if node else None
    return None if offset is None else source.before(offset)
