"""Fills in what LookML's `${…}` and `@{…}` stand for, and keeps where each piece is written."""

import re
from collections.abc import Iterator

from cascade_action.repair.lookml.resolution import Resolution, Resolved
from cascade_action.repair.lookml.snippets import derived_query, implied
from cascade_action.repair.lookml.syntax import DEPTH, LookmlNode
from cascade_action.repair.placeholders.rendering import Piece, Values, within_limit
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Target
from cascade_action.sql.names import Name, Table
from cascade_action.sql.source_map import PieceKind, Span

DERIVED = "__derived"  # after a view's name, it is the name of its derived table
FIELD = "field "  # begins the name of a hole that stands for a field
_REFERENCES = 10_000  # to constants and tables, with those within them
_REFERENCE = re.compile(
    r"""\$\{\s*(?P<name>[\w.]+)(?:::\w+)?\s*\} | @\{(?P<constant>\w+)\} | \\(?P<escaped>["\\])
    | \{\{\s*_view\._name\s*\}\}(?=\.)
    """,
    re.VERBOSE,
)


def derived_table(view: Resolved) -> Table:
    """A view's derived table, as other views and explores read it."""
    return Table(Name("", "", view.name.lower() + DERIVED), view.home.key, label=f"${{{view.name}.SQL_TABLE_NAME}}")


class Substituter:
    """Fills in the SQL of one view, explore or datagroup. Each field is proved by itself, so here it is only a name."""

    def __init__(self, resolution: Resolution, owner: Resolved, target: Target) -> None:
        self._resolution, self._owner, self._dialect = resolution, owner, target.dialect
        self._open: list[Span] = []
        self._count = 0
        self.values = Values(target.production)
        self.tables: dict[Name, Table] = {}  # the derived tables of other views
        self.sources: dict[Span, tuple[str, str]] = {}  # the names of tables and the constants, with whose they are

    def spelled(self, name: str) -> str:
        stored = self._dialect.stored(name.lower())
        return self._dialect.quoted(stored) if self._dialect.needs_quotes(stored) else name

    def pieces(self, node: LookmlNode, alias: str) -> list[Piece]:
        """The node's SQL with its references filled in. `alias` is what `${TABLE}` stands for."""
        if node.span in self._open:
            raise CannotTell(f"`{' '.join(node.value.split())[:60]}` refers to itself")
        if len(self._open) > DEPTH:
            raise CannotTell(f"its references are nested deeper than the limit of {DEPTH}")
        self._count = self._count + 1 if self._open else 0
        if self._count > _REFERENCES:
            raise CannotTell(f"one piece of its SQL has more than the limit of {_REFERENCES:,} references")
        self._open.append(node.span)
        found = list(self._pieces(node, alias))
        self._open.pop()
        within_limit(sum(len(text) for text, _, _ in found))
        return found

    def table(self, name: str, place: Span, given: LookmlNode | None = None) -> list[Piece]:
        """The SQL for the table of the view with this name, unless an explore has `given` it another."""
        view = self._owner if ("view", name.lower()) == self._owner.home.named else self._resolution.named("view", name)
        written = given or (view and view.node.get("sql_table_name"))
        if written:
            lineage = view.lineage() if view else ()
            holders = (each for each in lineage if any(layer.span.holds(*written.span[:2]) for layer in each.layers))
            self.sources[written.span] = next((each.home.named for each in holders), ("view", name.lower()))
            return self.pieces(written, "")
        if view and view.node.get("derived_table"):
            table = derived_table(view)
            if view is not self._owner and derived_query(view):
                self.tables[table.name] = table
            return [(table.name.table, PieceKind.OUTPUT, place)]
        if view is None or view.missing:
            return [(self.values.hole(f"table of {name}"), PieceKind.OUTPUT, place)]
        return self.pieces(implied("sql_table_name", self.spelled(view.name)), "")

    def _pieces(self, node: LookmlNode, alias: str) -> Iterator[Piece]:
        span, position = node.value_span, 0

        def at(start: int, end: int) -> Span:
            return span._replace(start=span.start + start, end=span.start + end)

        for found in _REFERENCE.finditer(node.value):
            if span.quote or not found["escaped"]:
                yield node.value[position : found.start()], PieceKind.TEXT, at(position, found.start())
                yield from self._referred_to(found, node, alias, at(*found.span()))
                position = found.end()
        yield node.value[position:], PieceKind.TEXT, at(position, len(node.value))

    def _referred_to(self, found: re.Match[str], node: LookmlNode, alias: str, tag: Span) -> list[Piece]:
        if found["constant"]:
            return self._constant(found["constant"], alias, tag)
        view, _, name = (found["name"] or "TABLE").rpartition(".")
        if name == "SQL_TABLE_NAME":
            mark = ("", PieceKind.OUTPUT, tag)  # for text that has to go beside the tag, and not into the other view
            return [mark, *self.table(view or self._owner.name, tag), mark]
        if name == "EXTENDED" and node.replaced:
            return self.pieces(node.replaced, alias)
        text = found["escaped"] or (alias if name == "TABLE" else self.values.hole(FIELD + found["name"]))
        return [(text, PieceKind.OUTPUT, tag)]

    def _constant(self, name: str, alias: str, tag: Span) -> list[Piece]:
        """One with `export: override_required` has only a stand-in for its value."""
        constant = self._resolution.constant(name, tag.path)
        value = constant and constant.text("export") != "override_required" and constant.get("value")
        if not value or self.values.given(name) is not None:
            return [(self.values.text(name), PieceKind.OUTPUT, tag)]
        self.sources[value.span] = ("constant", name.lower())
        return self.pieces(value, alias)
