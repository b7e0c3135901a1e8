"""SQLMesh calls `select user_id::int` by its column on every warehouse, so that alias is rendered as if written."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from cascade_action.repair.frameworks.model import output
from cascade_action.repair.frameworks.tokens import BracketedTokens
from cascade_action.repair.placeholders.rendering import Piece, Rendering
from cascade_action.repair.sqlmesh.syntax import sql_tokens
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.splices import Splice

_AS = " as "
_CAST = re.compile(r"::|cast\s*\(|convert\s*\(", re.IGNORECASE)
_ENDS_LIST = ("", ")", "from", "where", "union", "intersect", "limit", "select")


def with_cast_names(pieces: list[Piece], dialect: Dialect) -> list[Piece]:
    rendering = Rendering.of(pieces)
    if not _CAST.search(rendering.sql):
        return pieces
    tokens, position, named = sql_tokens(rendering.sql, dialect), 0, list[Piece]()
    names = sorted(
        (tokens.extent(item)[1], _name_of(tokens.written(item), dialect.grammar)) for item in _bare_casts(tokens)
    )
    for end, name in (each for each in names if each[1]):
        last = rendering.origin(end - 1, end)
        named += [*rendering.between(position, end), output(_AS + name, last._replace(start=last.end))]
        position = end
    return [*named, *rendering.between(position, len(rendering.sql))]


def written_out(draft: Draft, splices: list[Splice]) -> Iterator[Splice]:
    """The alias of each such cast whose column these edits touch."""
    for reference in draft.branch.notes.references:
        aliased, column = reference.name.find_ancestor(exp.Alias), draft.span(reference.name)
        extent = draft.extent(aliased.args["alias"]) if aliased else None
        place = draft.source.tag(extent[0] - len(_AS), extent[1]) if extent else None
        if extent and place and column and any(each.start < column.end and column.start < each.end for each in splices):
            yield Splice(place.path, place.end, place.end, draft.keyword(_AS) + draft.sql[slice(*extent)])


def _bare_casts(tokens: BracketedTokens) -> Iterator[range]:
    for select in (index for index in tokens.whole if tokens[index].lower() == "select"):
        end = select + 1
        while tokens[end].lower() not in _ENDS_LIST:
            end = tokens.after(end)
        items = tokens.split(range(select + 1, end))
        yield from (each for each in items if tokens.find(each, "as") is None and _CAST.search(tokens.written(each)))


@lru_cache(maxsize=4096)  # each attempt at a repair renders the model again
def _name_of(item: str, grammar: str) -> str:
    """Empty unless the item is a cast of one column. SQL that does not parse is reported when it is bound."""
    with suppress(SqlglotError):
        node = outer = sqlglot.parse_one(f"select {item}", read=grammar).expressions[0]
        while isinstance(node, exp.Cast | exp.Paren):
            node = node.this
        if node is not outer and isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
            return node.this.sql(grammar)
    return ""
