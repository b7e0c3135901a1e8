"""One query of a notebook: a cell or a magic of SQL, or a string in its Python."""

import re
from collections.abc import Iterator

from cascade_action.repair.notebooks.code import RUNS_SQL, Notebook, notebook_of
from cascade_action.repair.notebooks.magics import Passage
from cascade_action.repair.notebooks.session import NotebookSession, NotebookSettings
from cascade_action.repair.python.code.flow import Invocation
from cascade_action.repair.python.code.values import LiteralId, key_of
from cascade_action.repair.python.frames.queries import QueriesAndReads
from cascade_action.repair.python.model import QueryModel, QueryOwner
from cascade_action.repair.python.queries import LiteralRole, PythonQuery
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.text import Overlay
from cascade_action.util.lazy import cached_property

_STORES_ROWS = re.compile(r"\b(?:create|insert|merge|cache|into)\b", re.IGNORECASE)
_TAKES_LAST_RESULT = re.compile(
    r"\b_sqldf\b|(?<![\w.])_(?:\.|\[|\s*$)|\.to_(?:pandas|df)\(\)|\bOut\[|\{\{", re.MULTILINE
)
_SQLITE = re.compile(r"%sql\s+sqlite:")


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
        passages = list(self._passages())
        self.rules.read_only = self.rules.read_only or self._other_warehouse(passages)
        if passages and not any(each.keeps_result for each in passages):
            is_taken = _STORES_ROWS.search(self.written) or _TAKES_LAST_RESULT.search(settings.code)
            self.rules.result_taker = "a later cell" if is_taken else ""

    def text(self, overlay: Overlay) -> str:
        return overlay[self.path] if self.path in overlay else self._queries.program.text(self.path)

    def objection(self, patched: Overlay) -> str:
        try:
            is_same = notebook_of(self.path, self.text(patched)).frame == self._notebook.frame
        except CannotTell as problem:
            return problem.reason
        return super().objection(patched) if is_same else "it would change more of the notebook than its code"

    @cached_property
    def _session(self) -> NotebookSession:
        return NotebookSession(self._settings, [each.call for each in self.uses], self.written)

    @property
    def _notebook(self) -> Notebook:
        return notebook_of(self.path, self.text({}))

    def _passages(self) -> Iterator[Passage]:
        numbers = (key_of(each.call.arguments[1]) for each in self.uses if each.call and _is_cell(each.call))
        return (self._notebook.queries[number] for number in numbers if isinstance(number, int))

    def _other_warehouse(self, passages: list[Passage]) -> str:
        if self.target.dialect.name != "bigquery" and any(each.magic.startswith("%bigquery") for each in passages):
            return f"its magic sends it to BigQuery, and the table is read as {self.target.dialect.name}"
        return "this notebook connects to SQLite" if passages and _SQLITE.search(self._settings.code) else ""


def _is_cell(call: Invocation | None) -> bool:
    return call is not None and call.name == RUNS_SQL
