"""One query for each cube: every expression over its rows, wherever that is written, from its table or its `sql`.

Where an expression cannot be edited, as when it also serves another table, it is given as a template's output. The
engine then restores the old names in a subquery around the table.
"""

import re
from collections.abc import Iterator, Mapping

from cascade_action.repair.cube.cubes import Cube, CubeIndex
from cascade_action.repair.cube.scalars import rendering_of
from cascade_action.repair.documents import Cursor, KeyPath
from cascade_action.repair.frameworks.hidden_code import HiddenCode
from cascade_action.repair.frameworks.model import RenderState, output
from cascade_action.repair.placeholders.rendering import Piece, Rendering
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.names import UNKNOWN
from cascade_action.sql.source_map import Span
from cascade_action.sql.text import line_at
from cascade_action.util.lazy import cached_property

_COLUMN = r"""(?:\w+|"[^"{\n]+"|`[^`{\n]+`|\[[^\]{\n]+\])"""
_REFERENCE = re.compile(
    r"\{\{(?P<jinja>(?:(?!\{\{).)*?)\}\}"
    rf"|(?<!\\)\$?\{{(?P<code>(?:[^{{}}]|\{{[^{{}}]*+\}})*+)\}}(?P<column>(?:\.{_COLUMN})+)?"
)
_QUALIFIED = re.compile(rf"""\{{[^{{}}]*+\}}|'[^']*+'|(?<![\w.])["`\[]?(?P<owner>\w++)["`\]]?(?P<column>\.{_COLUMN})""")
_NOT_COLUMNS = re.compile(r"\b(?:filter_params|security_context|compile_context)(?:\.\w+)+")
_FILTER = re.compile(r"""\.(?:filter|required_?filter)\(\s*(["'])([^{}\\]*?)\1\s*\)""", re.IGNORECASE)
_VARIABLE = re.compile(r"""\s*env_var\(\s*["'](\w+)["']\s*(?:,\s*["']([^"']*)["']\s*)?\)\s*(?:\|\s*safe\s*)?""")
_OWN = ("CUBE", "TABLE")
_OF = "__of__"  # in the name of an output, before that of its member


class CubeQuery:
    """The SQL of a cube that has a source of its own. `edited` has the cubes of the patched files, by place."""

    def __init__(
        self, cube: Cube, index: CubeIndex, edited: Mapping[tuple[str, KeyPath], Cube], dialect: Dialect
    ) -> None:
        self._index, self._edited, self._dialect = index, edited, dialect
        self._cube = cube
        related = list(index.descendants(cube))
        self._family = [cube, *(each for each, is_same in related if is_same)]
        self._is_inherited = len(self._family) <= len(related)  # by a cube with another source
        self._names = {each.name for each in self._family}
        self._alias = dialect.quoted(cube.alias)
        start = cube.entry.document.span(cube.entry.node)[0] if cube.entry.node else 0
        self._span = Span(cube.path, start, start)

    def expressions(self) -> Iterator[tuple[Cube, Cursor, bool]]:
        """The expressions over its rows, each with its cube and with whether it can be edited for this one."""
        for cube in self._family:
            yield from ((cube, each, not self._is_inherited) for each in self._current(cube).member_sql)
        own = set(map(self._cube.member_of, self._cube.member_sql))
        for cube in self._index.lineage(self._cube)[1:]:
            values = self._current(cube).member_sql
            yield from ((cube, each, False) for each in values if cube.member_of(each) not in own)
        for cube in self._others:
            if cube not in self._family:
                values = self._current(cube).member_sql
                yield from ((cube, each, True) for each in values if self._may_read_rows(each.text))

    def statement(self, state: RenderState) -> list[Piece]:
        pieces, inherited = [output("select 1 as one", self._span)], self._index.lineage(self._cube)[1:]
        items = (
            (self._member(cube, value), item if is_editable and not _is_anchored(value) else _fixed(item))
            for cube, value, is_editable in self.expressions()
            for item in self._items(cube, value, cube in (*self._family, *inherited), state)
        )
        for number, (member, item) in enumerate(items):
            closing = f"\n, null) as {UNKNOWN}{number}{_OF}{member}"
            pieces += [output(", coalesce(", self._span), *item, output(closing, self._span)]
        return [*pieces, *self._from(state)]

    def side_statements(self, state: RenderState) -> Iterator[list[Piece]]:
        """Its other queries; and all its columns, if code that is not in its statement takes any."""
        if self._is_read_elsewhere():
            yield [output("select *", self._span), *self._from(state)]
        for cube in self._family:
            yield from (self._sql(cube, each, state) for each in self._current(cube).queries)

    def _member(self, cube: Cube, value: Cursor) -> str:
        """Its name as a word; empty for a join, and for a member of another cube."""
        return _word(cube.member_of(value)[1]) if cube is self._cube and not cube.joined_by(value) else ""

    def _is_read_elsewhere(self) -> bool:
        names = "|".join(re.escape(name) for name in sorted(self._names))
        by_call = re.compile(rf"\b(?:{names})\.sql\(", re.IGNORECASE)
        by_name = re.compile(rf"\{{\s*(?:{names})\s*\}}\.|\bextends\W+(?:{names})\b|{by_call.pattern}", re.IGNORECASE)
        unreadable = (text for name in self._names for text in self._index.unreadable_naming(name))
        return (
            any(by_call.search(cube.all_sql) for cube in self._others)
            or any("CUBE.sql(" in each.text for cube in self._family for each in cube.queries)
            or any(cube.indexes_columns for cube in self._family)
            or any(map(by_name.search, unreadable))
        )

    def _from(self, state: RenderState) -> list[Piece]:
        source = self._current(self._cube).source
        pieces = self._sql(self._cube, source, state) if source else []
        pieces = _fixed(pieces) if source and _is_anchored(source) else pieces
        opening, closing = ("(", "\n)") if source and source.keys[-1] == "sql" else ("", "")
        keyword = " as " if self._dialect.table_alias_takes_as else " "
        return [output(f" from {opening}", self._span), *pieces, output(f"{closing}{keyword}{self._alias}", self._span)]

    def _items(self, cube: Cube, value: Cursor, is_own: bool, state: RenderState) -> Iterator[list[Piece]]:
        """Of another cube's expression, only `{orders}.user_id` and `orders.user_id` read these rows."""
        if is_own:
            yield self._sql(cube, value, state)
            return
        rendering = rendering_of(value, self._current(cube).text)
        for found in self._own_columns(rendering.sql):
            yield self._reference(cube, rendering, found, state)
        for found in self._aliased_columns(rendering.sql):  # in a subquery, the alias may be another table's
            yield _fixed(self._own_column(rendering, found))

    def _sql(self, cube: Cube, value: Cursor, state: RenderState) -> list[Piece]:
        rendering, position, pieces = rendering_of(value, self._current(cube).text), 0, list[Piece]()
        for found in _REFERENCE.finditer(rendering.sql):
            pieces += [*rendering.between(position, found.start()), *self._reference(cube, rendering, found, state)]
            position = found.end()
        return [each for each in (*pieces, *rendering.between(position, len(rendering.sql))) if each[0]]

    def _reference(self, cube: Cube, rendering: Rendering, found: re.Match[str], state: RenderState) -> list[Piece]:
        code, span = (found["code"] or "").strip(), rendering.origin(*found.span())
        if found["jinja"] is not None:
            variable = _VARIABLE.fullmatch(found["jinja"])
            text = (
                state.values.text(variable[1], variable[2]) if variable else state.values.hole(found["jinja"].strip())
            )
            return [output(text, span)]
        if found["column"] and code in (*_OWN, *self._names):
            return self._own_column(rendering, found)
        if code in _OWN:
            return [output(self._alias, span)]
        if code.endswith(".sql()"):  # that cube keeps all its columns
            return [output(f"{UNKNOWN}rows_of_{_word(code)}", span)]
        if "(" in code:
            line = line_at(cube.text, span.start) if cube.path == self._cube.path else self._cube.entry.line
            called = _NOT_COLUMNS.sub("", _FILTER.sub("", code).lower())
            state.hidden.append(HiddenCode(f"{{{' '.join(code.split())[:80]}}}", line, called))
        if filters := list(_FILTER.finditer(rendering.sql, *found.span())):
            columns = ([*rendering.between(*each.span(2)), output(" is not null and ", span)] for each in filters)
            return [output("(", span), *(piece for each in columns for piece in each), output("1 = 1)", span)]
        # A member, or another cube's column. The name is kept, so that the proof sees an edit to it.
        label = _word(code if found["column"] else found[0])
        return [output(f"(case when '{label}' = '' then null end)", span)]

    def _own_column(self, rendering: Rendering, found: re.Match[str]) -> list[Piece]:
        owner = output(self._alias, rendering.origin(found.start(), found.start("column")))
        return [owner, *rendering.between(*found.span("column"))]

    def _may_read_rows(self, sql: str) -> bool:
        return any(self._own_columns(sql)) or any(self._aliased_columns(sql))

    def _own_columns(self, sql: str) -> Iterator[re.Match[str]]:
        return (each for each in _REFERENCE.finditer(sql) if each["column"] and each["code"].strip() in self._names)

    def _aliased_columns(self, sql: str) -> Iterator[re.Match[str]]:
        """Those behind the alias that Cube gives to these rows, written without braces."""
        aliases = {cube.alias.lower() for cube in self._family}
        return (each for each in _QUALIFIED.finditer(sql) if each["column"] and each["owner"].lower() in aliases)

    @cached_property
    def _others(self) -> list[Cube]:
        names = (name for cube in self._family for name in (cube.name, cube.alias))
        return list(dict.fromkeys(each for name in names for each in self._index.naming(name)))

    def _current(self, cube: Cube) -> Cube:
        return self._edited.get((cube.path, cube.entry.keys), cube)


def member_given_by(column: str) -> str:
    """The member that a column of a cube's statement stands for; empty unless it is one of the cube's own."""
    return column.partition(_OF)[2]


def _is_anchored(value: Cursor) -> bool:
    return value.node is not None and value.document.is_shared(value.node)


def _fixed(pieces: list[Piece]) -> list[Piece]:
    return [output(text, span._replace(quote="", escapes=())) for text, _, span in pieces]


def _word(code: str) -> str:
    return re.sub(r"\W+", "_", code).lower()
