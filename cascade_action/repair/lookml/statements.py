"""From the pieces of one statement to SQL that parses, in each branch of its Liquid."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cascade_action.repair.lookml.choices import LiquidChoices, in_every_branch
from cascade_action.repair.lookml.liquid import LiquidBranch, LiquidError
from cascade_action.repair.lookml.substitution import FIELD
from cascade_action.repair.lookml.syntax import LookmlNode
from cascade_action.repair.placeholders.context import SqlContext
from cascade_action.repair.placeholders.holes import Hole, Place, holes_in
from cascade_action.repair.placeholders.rendering import HOLE, Piece, Rendering, Replacement, Values
from cascade_action.sql.binding.statements import unparsed_in
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.source_map import Span


class OpenName(NamedTuple):
    """A tag that may give the name of a column."""

    span: Span
    patterns: frozenset[str]  # globs


class BadLiquid(Exception):
    """A `LiquidError` at its place in a file. Its arguments are the reason and the `Span`."""


@dataclass(frozen=True)
class RenderedStatement:
    rendering: Rendering
    open_names: tuple[OpenName, ...]
    taken: frozenset[object]  # as in `LiquidBranch`


def rendered(
    pieces: list[Piece], values: Values, parameters: Callable[[str], LookmlNode | None], dialect: Dialect
) -> list[RenderedStatement]:
    """A statement's SQL in each branch.

    One that does not parse is left out if others take all its text: it is a mix that no user can choose.
    """
    template = Rendering.of(pieces)

    def render(choices: LiquidChoices) -> RenderedStatement:
        try:
            branch = LiquidBranch(template.sql, choices, values, parameters)
        except LiquidError as error:
            reason, offset = error.args
            raise BadLiquid(reason, template.origin(max(offset - 1, 0), offset + 1)) from None
        rendering = _with_fields(template.replaced(branch.replacements), values, dialect)
        holes = holes_in(SqlContext(rendering.sql, dialect), values) if HOLE.search(rendering.sql) else []
        filled = rendering.replaced([each for hole in holes if (each := hole.replacement)])
        return RenderedStatement(filled, tuple(_open_names(rendering, holes, branch)), frozenset(branch.taken))

    found = list({each.taken: each for each in in_every_branch(render)}.values())
    if len(found) == 1:
        return found
    parsed = [each for each in found if not unparsed_in(each.rendering.sql, dialect)]
    covered = frozenset().union(*(each.taken for each in parsed))
    return parsed + [each for each in found if not each.taken <= covered]


def _with_fields(rendering: Rendering, values: Values, dialect: Dialect) -> Rendering:
    """A constant for each field, outside strings and comments."""
    holes = HOLE.finditer(SqlContext(rendering.sql, dialect).code) if HOLE.search(rendering.sql) else ()
    named = ((found, values.holes.get(found[0], "")) for found in holes)
    return rendering.replaced([Replacement(*at.span(), f"('{name}')") for at, name in named if name.startswith(FIELD)])


def _open_names(rendering: Rendering, holes: list[Hole], branch: LiquidBranch) -> Iterator[OpenName]:
    for hole in (each for each in holes if each.place in (Place.COLUMN, Place.CLAUSE, Place.VALUE)):
        is_open = hole.place is not Place.VALUE and (hole.text in branch.free or not HOLE.fullmatch(hole.text))
        patterns = {HOLE.sub("*", hole.text.rpartition(".")[2].strip('"`'))} if is_open else branch.words
        start = hole.start + max(hole.text.find(HOLE.findall(hole.text)[0]), 0)
        yield OpenName(rendering.origin(start, start + 1), frozenset(patterns))
