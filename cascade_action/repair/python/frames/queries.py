"""Counts each read of a table by its name as the query `select * from NAME`."""

import re
from collections.abc import Iterator
from contextlib import suppress

from cascade_action.repair.python.code import strings
from cascade_action.repair.python.code.flow import Fate, Invocation
from cascade_action.repair.python.code.pieces import LiteralId, Pieces, TextPiece, expanded, text_in
from cascade_action.repair.python.code.program import StringUse
from cascade_action.repair.python.code.values import NONE, ListValue, key_of
from cascade_action.repair.python.frames.reads import SIGNS, Library, NamedRead, reads_in
from cascade_action.repair.python.queries import LiteralRole, PythonQuery, Queries
from cascade_action.sql.limits import CannotTell
from cascade_action.util.lazy import cached_property

_WHOLE_NAME = re.compile(r"[\w$-]+(?:\.[\w$-]+)*")
_MAY_BE_NAME = re.compile(r"\A[\w$.`{}%-]+\Z")
_NAMES_A_FRAME = re.compile(r"alias|create\w*TempView|registerTempTable|appName")
_OF_FEAST = re.compile(r"\w*(?:Source|FeatureView|feature_view|FeatureService|Entity)")


class ReadQuery(PythonQuery):
    """A query that stands for a `NamedRead`."""


class QueriesAndReads(Queries):
    """A read belongs to the last literal of the name."""

    def heads_in(self, path: str) -> list[LiteralId]:
        names = self.program.literals(path, _MAY_BE_NAME) if self._may_name_table(path) else ()
        return sorted({*super().heads_in(path), *filter(self._is_head, names)})

    def read_at(self, call: Invocation | None) -> NamedRead | None:
        return reads_in(self.program.module(call.span.path)).get(call.span) if call else None

    def _is_head(self, literal: LiteralId) -> bool:
        with suppress(CannotTell):
            return literal in self.role(literal).queries
        return False

    def _may_name_table(self, path: str) -> bool:
        """Whether it has a read, or a file that has one may import it."""
        module = path.removesuffix("/__init__.py").rpartition("/")[2].rpartition(".")[0].lower()
        return path in self._with_reads or any(module in text for text in self._with_reads.values())

    @cached_property
    def _with_reads(self) -> dict[str, str]:
        return {path: text for path, text in self.program.sources.words.texts.items() if SIGNS.search(text)}

    def _role(self, literal: LiteralId) -> LiteralRole:
        role = super()._role(literal)
        uses, role.others = role.others, []
        for use in uses:
            call = use.sink.call
            read = self.read_at(call)
            names = _names(read, call) if read and call else ()
            own = [pieces for pieces in names if any(piece.literal == literal for piece in pieces)]
            for pieces in own:
                head = [piece.literal for piece in pieces if piece.literal][-1]
                role.queries.setdefault(head, []).append(ReadQuery(_as_query(pieces), call))
            if not own:
                role.others.append(StringUse(use.pieces, use.sink._replace(fate=Fate.PROSE)) if _is_label(use) else use)
        return role


def _is_label(use: StringUse) -> bool:
    """Frames and feature views are often called as their table is."""
    name = use.sink.call.last_name if use.sink.call else ""
    return bool(_NAMES_A_FRAME.fullmatch(name) or (use.sink.name == "name" and _OF_FEAST.fullmatch(name)))


def _names(read: NamedRead, call: Invocation) -> Iterator[Pieces]:
    """None with a part that its argument cannot hold, so that no edit which writes one is proved."""
    given = [call.get(position, *keywords) or NONE for position, keywords in read.parts]
    if given[-1] == NONE:
        return
    dots = str(key_of(given[-1]) or "").count(".") if read.takes_dotted_table else 0
    given = [*given[: max(0, len(given) - 1 - dots)], given[-1]]
    if len(given) == 3 and given[0] != NONE and given[1] == NONE:
        given[1] = strings.made("public", call.span)  # Feast's default
    parts = [strings.as_string(each, call.span) for each in given if each != NONE]
    for pieces in expanded(strings.joined(strings.made(".", call.span), ListValue(tuple(parts)), call.span).parts):
        text = text_in(pieces).replace("`", "") if read.library is Library.SPARK else text_in(pieces)
        has_own_dots = len(read.parts) > 1 and text.count(".") >= len(parts) + dots
        if _WHOLE_NAME.fullmatch(text) and not has_own_dots and ("." in text or not read.needs_schema):
            yield pieces


def _as_query(name: Pieces) -> Pieces:
    text, first, last = text_in(name), name[0].span, name[-1].span
    quote = "`" * ("-" in text and "`" not in text)  # as in the name of a project on BigQuery
    opening = TextPiece(f"select * from {quote}", first._replace(end=first.start))
    return (opening, *name, TextPiece(f"{quote} ", last._replace(start=last.end)))
