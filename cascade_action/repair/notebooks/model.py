"""One query of a notebook: a cell or a magic of SQL, or a string in its Python."""

import re

from cascade_action.repair.notebooks.code import RUNS_SQL, Notebook, notebook_of
from cascade_action.repair.notebooks.magics import Passage
from cascade_action.repair.notebooks.session import NotebookSession, NotebookSettings
from cascade_action.repair.python.code.flow import Invocation
from cascade_action.repair.python.code.pieces import LiteralId, TextPiece
from cascade_action.repair.python.code.values import key_of
from cascade_action.repair.python.frames.queries import QueriesAndReads
from cascade_action.repair.python.model import QueryModel, QueryOwner
from cascade_action.repair.python.queries import LiteralRole, PythonQuery
from cascade_action.repair.python.variants import QueryTemplate
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.text import Overlay
from cascade_action.util.lazy import cached_property

_STORES_ROWS = re.compile(r"\b(?:create|insert|merge|cache|into)\b", re.IGNORECASE)


class NotebookQueries(QueriesAndReads):
    """A cell of SQL is a query, whatever it begins with."""

    def heads_in(self, path: str) -> list[LiteralId]:
        cells = (each for each in self.program.literals(path, re.compile(r"\n\Z")) if self._is_head(each))
        return sorted({*super().heads_in(path), *cells})

    def _role(self, literal: LiteralId) -> LiteralRole:
        role = super()._role(literal)
        for use in [use for use in role.others if _is_cell(use.sink.call)]:
            role.others.remove(use)
            role.queries.setdefault(literal, []).append(PythonQuery(use.pieces, use.sink.call))
        return role


class NotebookModel(QueryModel):
    def __init__(self, owner: QueryOwner, head: LiteralId, target: Target, settings: NotebookSettings) -> None:
        self._settings = settings
        super().__init__(owner, head, target)
        self.rules.holds_rows = self.path.lower().endswith(".ipynb")
        passages = [self._notebook.queries[number][1] for number in self._cells]
        self.rules.read_only = self.rules.read_only or self._other_warehouse(passages)
        if passages and not any(each.keeps_result for each in passages):
            is_taken = _STORES_ROWS.search(self.written) or settings.takes_results
            self.rules.result_taker = "a later cell" if is_taken else ""

    def text(self, overlay: Overlay) -> str:
        return overlay[self.path] if self.path in overlay else self._queries.program.text(self.path)

    @property
    def is_cell(self) -> bool:
        """Whether it is one cell of SQL and no more, so that an edit is proved without reading the others again."""
        return self._in_cell({self.path: self.text({})}) is not None

    def templates(self, overlay: Overlay) -> list[QueryTemplate]:
        return self._in_cell(overlay) or super().templates(overlay)

    def objection(self, patched: Overlay) -> str:
        edited = self._in_cell(patched)
        if edited and [each.parameters for each in edited] == [each.parameters for each in self.templates({})]:
            return ""
        try:
            is_same = notebook_of(self.path, self.text(patched)).fixed_parts == self._notebook.fixed_parts
        except CannotTell as problem:
            return problem.reason
        return super().objection(patched) if is_same else "it would change more of the notebook than its code"

    @cached_property
    def _session(self) -> NotebookSession:
        return NotebookSession(self._settings, [each.call for each in self.uses], self.written)

    @cached_property
    def _notebook(self) -> Notebook:
        return notebook_of(self.path, self.text({}))

    def _in_cell(self, overlay: Overlay) -> list[QueryTemplate] | None:
        """Its templates, if it is a cell of plain SQL and the overlay changes nothing else."""
        if overlay.keys() != {self.path} or not len(self.uses) == len(self._cells) == 1:
            return None
        sql, (use,) = self._notebook.edited_query(self._cells[0], overlay[self.path]), self.uses
        if sql is None:
            return None
        return list(self._templates_of([PythonQuery((TextPiece(f"{sql}\n", use.pieces[0].span),), use.call)]))

    @cached_property
    def _cells(self) -> list[int]:
        """The indexes in `Notebook.queries` of the magics and cells that run it."""
        numbers = (key_of(each.call.arguments[1]) for each in self.uses if each.call and _is_cell(each.call))
        return [number for number in numbers if isinstance(number, int)]

    def _other_warehouse(self, passages: list[Passage]) -> str:
        if self.target.dialect.name != "bigquery" and any(each.magic.startswith("%bigquery") for each in passages):
            return f"its magic sends it to BigQuery, and the table is read as {self.target.dialect.name}"
        return "this notebook connects to SQLite" if passages and self._settings.connects_to_sqlite else ""


def _is_cell(call: Invocation | None) -> bool:
    return call is not None and call.name == RUNS_SQL
