"""Removes what only carried a dropped column: items of select lists and of EXCLUDE, with ordinals renumbered."""

from collections.abc import Callable, Iterator
from itertools import compress

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from cascade_action.sql.binding.expressions import star_of
from cascade_action.sql.binding.values import Field
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.splices import Splice, put
from cascade_action.sql.source_map import Span


def drop_splices(drafts: list[Draft], remove: Callable[[str, list[Span]], list[Splice]]) -> list[Splice]:
    """The edits for all branches at once, as neighbours share their commas. `remove` takes items out of one file."""
    if not drafts[0].baseline.dropped:
        return []
    items = [span for draft in drafts for span in _carriers(draft) if span]
    splices = [splice for draft in drafts for splice in (*_emptied_excludes(draft), *_renumbered(draft))]
    for path in {span.path for span in items}:
        splices += remove(path, [span for span in items if span.path == path])
    return splices


def _carriers(draft: Draft) -> Iterator[Span | None]:
    for select, by_projection in draft.branch.notes.selects:
        for node, entries in zip(select.expressions, by_projection, strict=True):
            if star := star_of(node):
                gone = _gone_modifiers(draft, star, "except_") + _gone_modifiers(draft, star, "rename")
                yield from (draft.span(item) for item in gone)
            elif draft.baseline.only_carries_dropped(entries[0]):
                yield _item_span(draft, node) or draft.span(node.unalias())
        entries = [entry for group in by_projection for entry in group]
        yield from (
            draft.span(name)
            for name, e in zip(_column_list(select), entries, strict=False)
            if draft.baseline.only_carries_dropped(e)
        )


def _item_span(draft: Draft, node: exp.Expr) -> Span | None:
    """Where an item is written, with the parentheses around it, or else the template's tag that makes all of it."""
    extent = draft.extent(node)
    if extent is None:
        return None
    first, last = draft.token_at(extent[0]), draft.token_at(extent[1]) - 1
    while draft.tokens[first - 1].token_type is TokenType.L_PAREN:
        first -= 1
    start, end = draft.tokens[first].start, draft.tokens[max(last, draft.closing(first))].end + 1
    return draft.source.span(start, end) or draft.source.tag(start, end)


def _column_list(select: exp.Select) -> list[exp.Expr]:
    """The names in `t (a, b)` that a CTE, a subquery or a view gives to its columns."""
    holder = select.parent
    names = holder and (holder.args.get("alias") or (holder.this if isinstance(holder, exp.Create) else None))
    listed = (names.args.get("columns") or names.args.get("expressions")) if isinstance(names, exp.Expr) else None
    return [name for name in listed or () if isinstance(name, exp.Identifier)]


def _gone_modifiers(draft: Draft, star: exp.Star, key: str) -> list[exp.Expr]:
    references = draft.branch.notes.references
    gone = {
        id(reference.name) for reference in references if draft.baseline.only_carries_dropped(reference.match.field)
    }
    return [
        item for item in star.args.get(key) or [] if any(id(name) in gone for name in item.find_all(exp.Identifier))
    ]


def _emptied_excludes(draft: Draft) -> Iterator[Splice]:
    for expansion in draft.branch.notes.expansions:
        star, extent = star_of(expansion.node), draft.star_extent(expansion.node)
        for modifier in extent[2] if extent else ():
            key = "except_" if modifier.word in ("exclude", "except") else modifier.word
            if star and key != "replace" and len(_gone_modifiers(draft, star, key)) == len(star.args.get(key) or []):
                yield from draft.erased(modifier.previous_end, modifier.end)


def _renumbered(draft: Draft) -> Iterator[Splice]:
    for select, by_projection in draft.branch.notes.selects:
        made = [(node, e) for node, entries in zip(select.expressions, by_projection, strict=True) for e in entries]
        gone = [draft.baseline.only_carries_dropped(entry) for _, entry in made]
        for number in _ordinals(select) if any(gone) else ():
            position = int(number.name)
            removed = [node for node, _ in compress(made, gone[: position - 1])]
            key = made[position - 1][1] if 0 < position <= len(made) else None
            if isinstance(key, Field) and any(map(star_of, removed)):  # a second run would lower the number again
                yield from put(draft.span(number), draft.in_file_case(key.spelling))
            else:
                yield from put(draft.span(number), str(position - len(removed)))


def _ordinals(select: exp.Expr) -> Iterator[exp.Expr]:
    """The numbers in its GROUP BY, ORDER BY and DISTINCT ON, and in the ORDER BY of a UNION that it starts."""
    distinct = select.args.get("distinct")
    clauses = [select.args.get("group"), select.args.get("order"), distinct and distinct.args.get("on")]
    while isinstance(select.parent, exp.SetOperation | exp.Subquery) and select.arg_key == "this":
        select = select.parent
        clauses.append(select.args.get("order"))
    keys = [key for clause in clauses if clause for key in clause.iter_expressions()]
    for key in keys:
        if isinstance(key, exp.Ordered | exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple):
            keys += key.iter_expressions()
        elif key.is_int:
            yield key
