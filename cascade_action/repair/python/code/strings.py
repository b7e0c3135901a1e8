"""The operations that make one string from others. Each piece keeps its place in the file."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, count

from cascade_action.repair.placeholders.rendering import hole_for
from cascade_action.repair.python.code.budget import spend
from cascade_action.repair.python.code.literals import BRACES, PERCENT, Escapes
from cascade_action.repair.python.code.pieces import Fork, Pieces, TextPiece, expanded, text_in
from cascade_action.repair.python.code.values import (
    NONE,
    AnyOf,
    Constant,
    DictValue,
    ListValue,
    Opaque,
    StringValue,
    Value,
    any_of,
    options_of,
)
from cascade_action.sql.source_map import Span

Parts = tuple[TextPiece | Fork[TextPiece], ...]
Member = Callable[[Value, str], Value]  # a value's attribute or item of this name

_FIELD = re.compile(r"\{\{|\}\}|\{(?P<name>[^{}!:]*)(?:!(?P<kind>\w))?(?::(?:[^{}]|\{[^{}]*\})*)?\}")
_PERCENT = re.compile(r"%%|%(?:\((?P<name>[^()]*)\))?[-#0 +]*\d*(?:\.\d+)?(?P<kind>[a-zA-Z])")
_DOLLAR = re.compile(r"\$\$|\$(\{)?(?P<name>[A-Za-z_]\w*)(?(1)\})(?P<kind>)")


class Cutter:
    """Takes stretches out of one string."""

    def __init__(self, pieces: Pieces) -> None:
        self.text = text_in(pieces)
        self._pieces = pieces
        self._starts = [0, *accumulate(len(piece.text) for piece in pieces)]

    def cut(self, start: int, end: int) -> Iterator[TextPiece]:
        index = bisect_right(self._starts, start) - 1
        while index < len(self._pieces) and self._starts[index] < end:
            piece, offset = self._pieces[index], self._starts[index]
            first, last, span = max(start - offset, 0), min(end - offset, len(piece.text)), piece.span
            if first < last:
                span = span._replace(start=span.start + first, end=span.start + last) if piece.is_verbatim else span
                yield piece._replace(text=piece.text[first:last], span=span)
            index += 1

    def span(self, start: int, end: int) -> Span:
        """Where a stretch is written; only its beginning, if it comes from several literals."""
        pieces = list(self.cut(start, end)) or self._pieces[-1:]
        first, last = pieces[0], pieces[-1]
        is_together = first.span.path == last.span.path and first.span.start <= last.span.start
        is_one = first.literal == last.literal or None in (first.literal, last.literal)
        return first.span._replace(end=last.span.end) if is_together and is_one else first.span


def made(text: str, span: Span) -> StringValue:
    """Text that the code at `span` gives, and that is not written there."""
    return StringValue((TextPiece(text, span),))


def as_string(value: Value, span: Span) -> StringValue:
    """What `str` gives. Whatever is not known is a hole."""
    if isinstance(value, StringValue):
        return value
    if isinstance(value, Constant):
        return made(str(value.value), span)
    if isinstance(value, AnyOf):  # None is what a variable holds until it is set
        return either(as_string(each, span).parts for each in value.options if each != NONE)
    name = value.name if isinstance(value, Opaque) else "value"
    return StringValue((TextPiece(hole_for(name), span, hole=name),))


def altered(string: StringValue, span: Span) -> StringValue:
    """What unknown code makes of a string. It is no SQL, so its literals are not edited unless it is only a message."""
    unknown = as_string(Opaque("altered"), span)
    return concatenated((unknown, string, unknown))


def either(options: Iterable[Parts]) -> StringValue:
    distinct = tuple(dict.fromkeys(options))
    return StringValue(distinct[0] if len(distinct) == 1 else (Fork(object(), distinct),))


def concatenated(strings: Iterable[StringValue]) -> StringValue:
    return StringValue(tuple(part for each in strings for part in each.parts))


def in_field(value: Value, tag: Span, is_quoted: bool) -> StringValue:
    """A value where a placeholder stood."""
    string = as_string(value, tag)
    string = concatenated((made("'", tag), string, made("'", tag))) if is_quoted else string
    return with_pieces(string, lambda piece: piece._replace(tag=tag, span=tag if piece.hole else piece.span))


def with_pieces(string: StringValue, change: Callable[[TextPiece], TextPiece]) -> StringValue:
    def changed(parts: Parts) -> Parts:
        return tuple(Fork(p.key, tuple(map(changed, p.options))) if isinstance(p, Fork) else change(p) for p in parts)

    return StringValue(changed(string.parts))


def formatted(template: StringValue, arguments: Sequence[Value], named: DictValue, member: Member) -> StringValue:
    """`template.format(…)`."""

    def value_of(name: str, position: Iterator[int]) -> Value:
        first, *rest = re.split(r"[.\[]", name.replace("]", ""))
        value = _at(arguments, int(first or next(position))) if first.isdigit() or not first else _named(named, first)
        for each in rest:
            value = member(value, each)
        return value

    return _filled(template, _FIELD, BRACES, value_of)


def interpolated(template: StringValue, given: Value) -> StringValue:
    """`template % given`."""

    def value_of(name: str, position: Iterator[int]) -> Value:
        index = 0 if name else next(position)
        lists = (each.items if isinstance(each, ListValue) else [each] for each in options_of(given))
        return _named(given, name) if name else any_of(_at(items, index) for items in lists)

    return _filled(template, _PERCENT, PERCENT, value_of)


def substituted(template: StringValue, named: DictValue) -> StringValue:
    """`string.Template(template).substitute(…)`."""
    return _filled(template, _DOLLAR, ((r"\$", "$$"),), lambda name, _: _named(named, name))


def replaced(string: StringValue, old: str, new: Value) -> StringValue:
    """`string.replace(old, new)`."""
    return _filled(string, re.compile(f"(?P<name>{re.escape(old)})(?P<kind>)"), (), lambda *_: new)


def without_doubled_percents(pieces: Pieces) -> Pieces:
    """The pieces with `%` for `%%`, as a driver reads SQL that has parameters such as `%s`."""
    halved = _filled(StringValue(pieces), re.compile("%%|(?P<name>(?!))"), PERCENT, lambda *_: NONE)
    return expanded(halved.parts)[0]


def joined(gap: StringValue, items: ListValue, span: Span) -> StringValue:
    def one(row: Sequence[Value]) -> Parts:
        strings = [as_string(each, span) for each in (*row, *[Opaque("item")] * items.is_open)]
        return concatenated([each for string in strings for each in (gap, string)][1:]).parts

    return either(map(one, items.rows))


def stripped(string: StringValue, strip: Callable[[str], str]) -> StringValue:
    """`strip` takes characters off either end."""

    def one(cutter: Cutter) -> Parts:
        kept = strip(cutter.text)
        return tuple(cutter.cut(start := cutter.text.find(kept), start + len(kept)))

    return either(one(Cutter(pieces)) for pieces in expanded(string.parts))


def split(string: StringValue, gap: str) -> ListValue:
    """`string.split(gap)`, for a string with no forks."""
    cutter = Cutter(expanded(string.parts)[0])
    found = [each.span() for each in re.finditer(re.escape(gap), cutter.text)]
    bounds = zip([0, *(end for _, end in found)], [*(start for start, _ in found), len(cutter.text)], strict=True)
    return ListValue(tuple(StringValue(tuple(cutter.cut(*each))) for each in bounds))


def _filled(
    template: StringValue, fields: re.Pattern[str], escapes: Escapes, value_of: Callable[[str, Iterator[int]], Value]
) -> StringValue:
    """A match without a name is a doubled character, which stands for one."""

    def one(pieces: Pieces) -> Iterator[TextPiece | Fork[TextPiece]]:
        cutter = Cutter(tuple(p._replace(span=p.span._replace(escapes=escapes + p.span.escapes)) for p in pieces))
        done, position = 0, count()
        for found in fields.finditer(cutter.text):
            spend()
            yield from cutter.cut(done, found.start())
            tag, done = cutter.span(*found.span()), found.end()
            if found["name"] is None and found[0] == found[0][0] * 2:
                yield TextPiece(found[0][0], tag)
            else:
                yield from in_field(value_of(found["name"] or "", position), tag, is_quoted=found["kind"] == "r").parts
        yield from cutter.cut(done, len(cutter.text))

    return either(tuple(one(pieces)) for pieces in expanded(template.parts))


def _at(values: Sequence[Value], index: int) -> Value:
    return values[index] if index < len(values) else Opaque(f"argument {index}")


def _named(given: Value, name: str) -> Value:
    found = (each.entries.get(name) if isinstance(each, DictValue) else None for each in options_of(given))
    return any_of(Opaque(name) if each is None or isinstance(each, Opaque) else each for each in found)
