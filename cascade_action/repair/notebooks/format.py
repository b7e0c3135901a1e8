"""Notebooks behind the `Format` protocol: the format for Python, with other files and a session that has an order."""

import ast
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import ClassVar

from cascade_action.repair.format import Claim, Explanation, Hits
from cascade_action.repair.migrations import Migrations
from cascade_action.repair.notebooks.builders import builders_among
from cascade_action.repair.notebooks.code import notebook_of
from cascade_action.repair.notebooks.model import NotebookModel, NotebookQueries
from cascade_action.repair.notebooks.session import NotebookSettings
from cascade_action.repair.notebooks.sources import notebooks_among
from cascade_action.repair.python.code.pieces import LiteralId
from cascade_action.repair.python.editable import editable_python
from cascade_action.repair.python.format import PythonFormat
from cascade_action.repair.python.model import QueryModel
from cascade_action.sql import limits
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.proposals import Proposals
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model, Target
from cascade_action.sql.names import Table
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property


class NotebookFormat(PythonFormat):
    name: ClassVar[str] = "notebooks"
    _queries_type = NotebookQueries

    def __init__(self, files: Mapping[str, bytes], paths: Sequence[str], target: Target) -> None:
        super().__init__(files, (), target)
        migrations = Migrations(files)
        live = (path for path in notebooks_among(files, paths) if not migrations.is_history(path))
        self.claims = dict.fromkeys(live, Claim.SEARCHED)
        self._settings_of = cache(self._settings)
        self._builders = list(builders_among(files, self.claims, target))
        self.models = {each.key: each for each in self._builders}

    def tables_called(self, name: str) -> list[Table]:
        return self._tables.get(name, [])

    def is_claimed(self, path: str) -> bool:
        return path in self.claims or bool(editable_python(self._files, [path]))

    def proposals(self, binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Proposals:
        if any(diff.reuses_names and diff.renames for diff in baseline.diffs.values()):
            raise CannotTell("one column takes another's name, and a notebook cannot show which it is written for")
        return Proposals(binder, baseline, maps)

    def models_to_prove(self, path: str, text: str, dialect: Dialect) -> list[Model]:
        if notebook_of(path, text).fixed_parts != notebook_of(path, self._sources.text(path)).fixed_parts:
            raise CannotTell("more of the notebook than its code would change")
        return super().models_to_prove(path, text, dialect)

    def explain(self, binder: ProjectBinder, hits: Hits) -> Explanation:
        try:
            notebook, module = notebook_of(hits.path, hits.text), self._unedited.program.module(hits.path)
        except CannotTell:
            return Explanation(is_rest_unread=True)
        prose = set(filter(notebook.is_prose, hits.offsets))
        names = [node for node in module.nodes if isinstance(node, ast.Name)]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        variables = hits.tables.intersection(module.span(node).start for node in names if node.id in own)
        in_strings = set(filter(module.literal_at, hits.offsets - prose))
        found = super().explain(
            binder, replace(hits, tables=hits.tables & in_strings, columns=hits.columns & in_strings)
        )
        return replace(found, explained=found.explained | prose | variables)

    def _naming(self, diff: SchemaDiff) -> list[QueryModel]:
        """The text search reports the Python of a notebook that has too many queries there."""
        found = super()._naming(diff) if self.claims else []
        cells = {model: None for model in found if isinstance(model, NotebookModel) and model.is_cell}
        others = grouped((model.path, model) for model in found if model not in cells)
        return [*cells, *(model for own in others.values() if len(own) <= limits.NOTEBOOK_QUERIES for model in own)]

    @cached_property
    def _tables(self) -> dict[str, list[Table]]:
        created = ((name, each.key) for each in self._builders for name in dict.fromkeys(each.creates))
        return grouped((name.table, Table(self._target.completed(name), key)) for name, key in created)

    def _make_model(self, head: LiteralId) -> QueryModel | None:
        with suppress(CannotTell):
            if head.path in self.claims and head in self._unedited.role(head).queries:
                return NotebookModel(self, head, self._target, self._settings_of(head.path))
        return None

    def _settings(self, path: str) -> NotebookSettings:
        return NotebookSettings(self._unedited.program, [path, *self._sources.run_by(path)], self._target.dialect)
