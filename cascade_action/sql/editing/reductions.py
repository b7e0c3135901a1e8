"""Takes a loader's `coalesce(new, old)` away once the old column has gone. The rest is a rename like any other."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from cascade_action.model.change import Overlap
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.splices import Splice, put
from cascade_action.sql.editing.stars import replaces_only_ended
from cascade_action.sql.source_map import Span


def reductions(draft: Draft) -> Iterator[Splice]:
    ended = [node for node, derivation in draft.branch.notes.derived if derivation.overlap is Overlap.ENDS]
    for call in ended:
        yield from _first_argument(draft, call)
    for expansion in draft.branch.notes.expansions if ended else ():
        extent = draft.star_extent(expansion.node) if replaces_only_ended(draft, expansion) else None
        for modifier in (each for each in extent[2] if each.word == "replace") if extent else ():
            yield from draft.erased(modifier.previous_end, modifier.end)


def _first_argument(draft: Draft, call: exp.Expr) -> Iterator[Splice]:
    """Erases what stands before it and after it."""
    tokens, first = draft.tokens, draft.token_at(call.meta.get("start", -1))
    if tokens[first].start != call.meta.get("start"):
        return
    comma = first + 2
    while tokens[comma].token_type is not TokenType.COMMA:
        comma = draft.closing(comma) + 1
    start, end = tokens[first].start, tokens[draft.closing(first + 1)].end + 1
    head = _written(draft, start, tokens[first + 2].start, call.this)
    tail = _written(draft, tokens[comma - 1].end + 1, end, call.expressions[0])
    if head and tail:
        yield from put(head, "") + put(tail, "")


def _written(draft: Draft, start: int, end: int, argument: exp.Expr) -> Span | None:
    """Within a template's string, the source map has only the names of columns. The rest is found beside those."""
    if span := draft.source.span(start, end):
        return span
    name = next(argument.find_all(exp.Column)).this
    anchor = draft.span(name)
    if anchor is None:
        return None
    shift = anchor.start - name.meta["start"]
    span = anchor._replace(start=start + shift, end=end + shift)
    return span if draft.source.texts[span.path][span.start : span.end] == draft.sql[start:end] else None
