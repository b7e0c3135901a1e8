"""What a person has to know of a view's parts outside its own file. The engine reports only that file."""

from collections.abc import Iterator

from sqlglot import exp

from cascade_action.model.patch import Leftover, Role
from cascade_action.repair.lookml.model import LookmlModel
from cascade_action.repair.lookml.resolution import Resolved
from cascade_action.repair.lookml.snippets import has_own_table
from cascade_action.sql.analysis.baseline import Baseline, baseline_of, source_maps_of
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.binding.statements import offset_of
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMap, Span
from cascade_action.sql.text import has_word, line_at


def leftovers_elsewhere(binder: ProjectBinder, model: LookmlModel) -> Iterator[Leftover]:
    """The leftovers for a view's missing parents, and for its parts in other files. Raises `CannotTell`."""
    views = [each.owner for each in model.variants]
    for view in [each for each in views if each.missing and model.kind == "view"][:1]:
        yield from _in_missing_parents(model, view, _diffs_for(binder, model, view))
    is_spread = any(layer.span.path != model.path for v in views for each in v.lineage() for layer in each.layers)
    needs_person = any(diff.drops or diff.retypes for diff in binder.diffs.values())
    if is_spread and needs_person and binder.may_reach_change(model):
        yield from _in_other_files(binder, model, baseline_of(binder, model))


def _diffs_for(binder: ProjectBinder, model: LookmlModel, view: Resolved) -> list[SchemaDiff]:
    """The changes to the view's table. If neither it nor its parent names one, that is the table of its own name."""
    if has_own_table(view):
        return list(baseline_of(binder, model).diffs.values())
    is_child = not (model.home.is_refinement or view.is_abstract)
    return [diff for diff in binder.diffs.values() if is_child and diff.name.table == view.name.lower()]


def _in_missing_parents(model: LookmlModel, view: Resolved, diffs: list[SchemaDiff]) -> Iterator[Leftover]:
    """The engine reports SQL that has the old name, and a view that has the new one has been seen to."""
    text = " ".join(node.value.lower() for node in view.node.walk() if node.is_sql)
    for diff in (each for each in diffs if not each.built):
        for old in sorted(diff.old_names):
            if not has_word(text, diff.leaf(old)) and not has_word(text, diff.successors.get(old, old).lower()):
                reason = (
                    f"the view {view.name} has fields from {view.missing[0]}, which is not in this repository, "
                    f"and they may read {old} of {diff.table}"
                )
                yield Leftover(model.path, line_at(model.text({}), view.layers[0].span.start), reason, diff.causes)


def _in_other_files(binder: ProjectBinder, model: LookmlModel, baseline: Baseline) -> Iterator[Leftover]:
    maps = source_maps_of(binder, baseline)
    for branch in () if baseline.unsure else baseline.branches:
        for touch in (each for each in branch.notes.touches if each.role is not Role.CARRIES):
            diff, column = baseline.diffs[touch.origin.table], touch.origin.column
            retype = diff.retypes.get(column)
            span = _written_at(maps.of(branch), touch.node)
            if span and span.path != model.path and (touch.origin in baseline.dropped or (retype and retype.breaking)):
                happened = f"gets the type {retype.to}" if retype else "is dropped"
                reason = (
                    f"{diff.table}.{diff.columns[column]} {happened}, and the {model.kind} {model.name} reads it here"
                )
                yield Leftover(span.path, line_at(maps.texts[span.path], span.start), reason, diff.causes)


def _written_at(source: SourceMap, node: exp.Expr | None) -> Span | None:
    offset = offset_of(node) if node else None
    return None if offset is None else source.before(offset)
