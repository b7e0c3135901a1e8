"""One query in Python. Its branches are all the strings that begin with its literal, wherever they are made."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

from cascade_action.repair.placeholders.source_maps import ScriptSourceMaps
from cascade_action.repair.placeholders.variants import is_move, of_all_callers
from cascade_action.repair.python import airflow
from cascade_action.repair.python.code.pieces import LiteralId, TextPiece, text_in
from cascade_action.repair.python.conditions import settled
from cascade_action.repair.python.later_views import views_made_after
from cascade_action.repair.python.literal_users import LiteralUsers, key_for
from cascade_action.repair.python.queries import PythonQuery, Queries
from cascade_action.repair.python.session import ModuleSession
from cascade_action.repair.python.variants import QueryTemplate
from cascade_action.sql.binding.statements import TOO_DEEP
from cascade_action.sql.branches import BoundBranch, Branch, WarehouseFacts
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model, Target
from cascade_action.sql.names import Name, Table
from cascade_action.sql.rules import ModelRules
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps, Span
from cascade_action.sql.text import Overlay, has_table, line_at
from cascade_action.util.groups import grouped
from cascade_action.util.lazy import cached_property

_BARE_TABLE = re.compile(r"""\b(?:from|join|into|update)\s+["`]?(\w+)\b(?!["`]?[.(-])""", re.IGNORECASE)
_CTE = re.compile(r"(\w+)\s+as\s*\(", re.IGNORECASE)
# As JDBC takes one in place of a table.
_SUBQUERY = re.compile(r"\s*\(.*\)\s*(?:as\s+)?(?!(?:asc|desc)\b)\w+\s*", re.IGNORECASE | re.DOTALL)
_session = lru_cache(maxsize=16)(ModuleSession)


class QueryOwner(Protocol):
    """The format, as its models need it."""

    def queries(self, overlay: Overlay) -> Queries: ...

    def is_claimed(self, path: str) -> bool: ...

    @property
    def users(self) -> LiteralUsers: ...


class QueryModel(Model):
    def __init__(self, owner: QueryOwner, head: LiteralId, target: Target) -> None:
        self._owner, self._queries, self.head = owner, owner.queries({}), head
        super().__init__(self._queries.program.sources.files, head.path, target, key_for(head))
        self.uses = self._queries.role(head).queries[head]
        self.rules = _QueryRules(self)
        self.rules.read_only = self._reason_not_to_edit()

    def branches(self, warehouse: WarehouseFacts, overlay: Overlay) -> list[Branch]:
        if overlay and (doubt := self.doubt_about(warehouse.changed)):
            raise CannotTell(doubt)
        variants = of_all_callers((each.variants for each in self.templates(overlay)), warehouse)
        branches = (variant.given(warehouse.changed) for variant in variants)
        return [replace(each, tables={**each.tables, **self._views}) for each in branches]

    def doubt_about(self, changed: Collection[Name]) -> str:
        """Why a table that it names without a schema may not be one of these; or empty."""
        return self._session.doubt(self._bare_tables & {each.table for each in changed})

    def source_maps(self, warehouse: WarehouseFacts, words: Collection[str]) -> SourceMaps:
        program, templates = self._queries.program, self.templates({})
        variants = of_all_callers((each.in_files(words, is_move(warehouse)) for each in templates), warehouse)
        maps = _QueryMaps(self.path, self.text({}), variants)
        pieces = [piece for each in templates for piece in each.pieces]
        maps.texts |= {path: program.text(path) for path in {piece.span.path for piece in pieces}}
        self._owner.users.share(maps, (piece.literal for piece in pieces if piece.literal))
        return maps

    def built_tables(self, branch: BoundBranch) -> dict[tuple[str, ...], Table]:
        """What it creates keeps its columns, so nothing is passed on."""
        return {}

    def may_read(self, diff: SchemaDiff, is_changed: Callable[[Table], bool], problem: CannotTell) -> bool:
        with suppress(CannotTell):
            if problem.reason != TOO_DEEP and any(v.open_names for each in self.templates({}) for v in each.variants):
                return False  # it was bound, and its holes were found not to be that table
        return has_table(self.written.lower(), [diff.name.table])

    @cached_property
    def written(self) -> str:
        return "\n;\n".join(dict.fromkeys(text_in(each.pieces) for each in self.uses))

    def templates(self, overlay: Overlay) -> list[QueryTemplate]:
        if not overlay:
            return self._unedited
        uses = self._owner.queries(overlay).role(self.head).queries.get(self.head)
        if not uses:
            raise CannotTell("its string would no longer be SQL")
        return list(self._templates_of(uses))

    def objection(self, patched: Overlay) -> str:
        """Why the Python around its SQL would not stay as it is."""
        before, after = self._queries.program, self._owner.queries(patched).program
        try:
            paths = (path for path in patched if path in before.sources.paths)
            if any(before.module(path).shape != after.module(path).shape for path in paths):
                return "its Python would change in more than the text of its strings"
            was, now = ([each.parameters for each in self.templates(overlay)] for overlay in ({}, patched))
        except CannotTell as problem:
            return problem.reason
        return "" if was == now else "its parameters would not stay as they are"

    @cached_property
    def _unedited(self) -> list[QueryTemplate]:
        try:
            return list(self._templates_of(self.uses))
        except CannotTell as problem:  # whose line is one of the string
            raise CannotTell(
                problem.reason, line_at(self.text({}), self._owner.users.extent(self.head).start)
            ) from None

    def _templates_of(self, uses: list[PythonQuery]) -> Iterator[QueryTemplate]:
        for pieces, calls in grouped((each.pieces, each.call) for each in uses).items():
            text, start = text_in(pieces), pieces[0].span._replace(end=pieces[0].span.start)
            given = [(call, caller) for call in calls for caller in airflow.callers_in(call, text)]
            lead = (TextPiece("select * from ", start),) if _SUBQUERY.fullmatch(text) else ()
            seen = set()
            for (call, _), caller in zip(given, settled(text, [caller for _, caller in given]), strict=True):
                for opening in airflow.session_of_task(call):
                    own = opening or ((TextPiece(self._session.opening, start),) if self._session.opening else ())
                    if (key := (text_in(own), caller.key, caller.written)) not in seen:
                        seen.add(key)
                        later = self._session.later_tables(text)
                        yield QueryTemplate((*own, *lead, *pieces), replace(caller, later_tables=later), self.target)

    def _reason_not_to_edit(self) -> str:
        if any(each.is_check for each in self.uses):
            return "it is a quality check, which is there to catch such a change"
        return self._queries.role(self.head).doubt

    @cached_property
    def _views(self) -> dict[Name, Table]:
        """The temporary views that may be there when it runs."""
        views, module = self._session.tables, self._queries.program.module(self.path)
        own = (name for name in views if name.table in self._bare_tables)
        calls = [each.call.span if each.call else Span("", 0, 0) for each in self.uses]
        later = {name for name in own if all(name in views_made_after(module, call) for call in calls)}
        return {name: table for name, table in views.items() if name not in later}

    @cached_property
    def _bare_tables(self) -> set[str]:
        return set(_BARE_TABLE.findall(self.written.lower())).difference(_CTE.findall(self.written.lower()))

    @property
    def _session(self) -> ModuleSession:
        return _session(self._queries.program.module(self.path).code)


class _QueryMaps(ScriptSourceMaps):
    advice = "Cascade cannot work out its value"

    def is_own(self, start: int, end: int) -> bool:
        return any(span.holds(self.path, start) and end < span.end for span in self.shared)


class _QueryRules(ModelRules):
    template_language = "Python"
    line_comment = "#"
    has_name_patterns = True
    has_callers = True
    result_taker = "the Python that runs it"

    def __init__(self, model: QueryModel) -> None:
        self._model = model

    def objection_to_text(self, patched: Overlay) -> str:
        return self._model.objection(patched)
