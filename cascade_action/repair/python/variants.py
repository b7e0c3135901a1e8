"""From the pieces of a query to its SQL: the driver's parameters first, then the placeholders that any script has."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from cascade_action.repair.placeholders.context import SqlContext, code_only, ends_operand
from cascade_action.repair.placeholders.rendering import Caller, hole_for
from cascade_action.repair.placeholders.variants import ScriptVariant, variants_of
from cascade_action.repair.python.code.pieces import Pieces, TextPiece, text_in
from cascade_action.repair.python.code.strings import Cutter, without_doubled_percents
from cascade_action.sql.dialects import Dialect
from cascade_action.sql.models import Target
from cascade_action.sql.source_map import PieceKind, Region
from cascade_action.sql.text import words_of

# A driver does not know SQL's quotes, so to it a parameter may stand anywhere.
PARAMETER = re.compile(r"%(?:\([^()]*\))?[sdbt]\b|(?<![:\w\\]):\w+|[$@]\w+|\?")
_PERCENT_STYLE = re.compile(r"%(?:\(\w+\))?s\b")
_BY_POSITION = re.compile(r"\?(?![|&])|(?<![\w:\]\[)])(?P<name>:\d+)\b|%(?:\(\w+\))?[sd]\b")
_ROWS = re.compile(r"(?<!\w)(?:in|values)\s*\Z", re.IGNORECASE)
_NAME = re.compile(r"""[\w$."`-]+""")
_NAMED_LIST = re.compile(r"(?<=\bin\s)\s*(:\w+)", re.IGNORECASE)


class QueryTemplate:
    """One way in which a query is put together, with the values for its Jinja."""

    def __init__(self, pieces: Pieces, caller: Caller, target: Target) -> None:
        self.parameters = PARAMETER.findall(text_in(pieces))
        self.pieces = pieces = _with_parameters(pieces, target.dialect)
        holes = {piece.text: piece.hole for piece in pieces if piece.hole}
        defaults = {piece.text.lower() for piece in pieces if piece.is_default}
        caller = replace(caller, holes={**caller.holes, **holes}, defaults=caller.defaults | defaults)
        self.variants = variants_of("", text_in(pieces), target, caller)

    def in_files(self, words: Collection[str], is_move: bool) -> list[ScriptVariant]:
        """Its variants, with their regions and holes where they are written. An edit may touch the names in `words`."""
        cutter = Cutter(tuple(_editable(self.pieces, words)))
        return [
            replace(
                each,
                regions=[one for region in each.regions for one in _regions(region, cutter, is_move)],
                holes={hole: cutter.span(span.start, span.end) for hole, span in each.holes.items()},
            )
            for each in self.variants
        ]


def _with_parameters(pieces: Pieces, dialect: Dialect) -> Pieces:
    """Each is a value of its own, so that the proof notices if two of them change places."""
    if _PERCENT_STYLE.search(code_only(text_in(pieces), dialect)):
        pieces = without_doubled_percents(pieces)
    cutter = Cutter(pieces)
    context, found, done = SqlContext(cutter.text, dialect), list[TextPiece](), 0
    places = {each.span(1) for each in _NAMED_LIST.finditer(context.code)}
    places |= {each.span() for each in _BY_POSITION.finditer(context.code)}
    for number, (start, end) in enumerate(sorted(places)):
        is_list = _ROWS.search(context.code, max(0, start - 80), start)
        is_operator = context.code[start] == "?" and ends_operand(context.before(start))  # of PostgreSQL's JSON
        if start >= done and (is_list or not (is_operator or context.code[start] == "%")):
            value = f"'{hole_for(f'parameter {number}')}'"
            found += (*cutter.cut(done, start), TextPiece(f"({value})" if is_list else value, cutter.span(start, end)))
            done = end
    return (*found, *cutter.cut(done, len(cutter.text)))


def _editable(pieces: Sequence[TextPiece], words: Collection[str]) -> Iterator[TextPiece]:
    """A placeholder whose value needs no edit stands as a whole, so that a subquery goes around it and not into it."""
    for tag, group in groupby(pieces, lambda piece: piece.tag):
        own = list(group)
        text = text_in(own)
        is_name = "*" not in text and words_of(text).isdisjoint((*words, "from"))
        yield from [TextPiece(text, tag)] if tag and is_name else own


def _regions(region: Region, cutter: Cutter, is_move: bool) -> Iterator[Region]:
    """For a move, a placeholder that gives a name has a region around those of its value."""
    start, end = region.span.start, region.span.end
    if region.kind is not PieceKind.TEXT:
        yield region._replace(span=cutter.span(start, end))
        return
    position = region.start
    for tag, group in groupby(cutter.cut(start, end), lambda piece: piece.tag):
        pieces = list(group)
        if is_move and tag and _NAME.fullmatch(text := text_in(pieces)):
            yield Region(position, position + len(text), PieceKind.OUTPUT, tag)
        for piece in pieces:
            kind = PieceKind.TEXT if piece.is_verbatim else PieceKind.OUTPUT
            yield Region(position, position := position + len(piece.text), kind, piece.span)
