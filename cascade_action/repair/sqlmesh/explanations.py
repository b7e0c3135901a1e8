"""Explains the text search's hits in a model or an audit."""

from collections.abc import Iterator

from cascade_action.repair.explanations import HitsInModel
from cascade_action.repair.format import Explanation, Hits
from cascade_action.repair.sqlmesh.model import MeshModel
from cascade_action.repair.sqlmesh.rules import PROSE
from cascade_action.repair.sqlmesh.syntax import headers_in
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.limits import CannotTell


def explain_sql(binder: ProjectBinder, model: MeshModel, hits: Hits) -> Explanation:
    if model.seed_path:  # it reads nothing, and its header describes its own file
        return Explanation(hits.offsets)
    try:
        return HitsInModel(binder, model, hits).explanation(set(_in_headers(binder, model, hits)))
    except CannotTell:
        return Explanation()


def _in_headers(binder: ProjectBinder, model: MeshModel, hits: Hits) -> Iterator[int]:
    """A header names the model's own columns, unless a property also names the changed table, as an audit may."""
    is_changed = bool(hits.change.column) and binder.built_as(hits.diff) == model.table and not hits.diff.built
    for header in headers_in(hits.text, binder.dialect):
        for key, value in header.properties.items():
            stretch = range(header.tokens.spans[value.start - 1][0], header.tokens.extent(value)[1])
            is_prose = key in (*PROSE, "column_descriptions", "depends_on")
            is_other = key == "name" or not any(offset in stretch for offset in hits.tables)
            if is_prose or (is_other and not is_changed):
                yield from (offset for offset in hits.offsets if offset in stretch)
