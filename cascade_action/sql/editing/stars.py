"""Restores old names at a `*`: with RENAME where the dialect has it, or else by listing the columns."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from sqlglot import exp

from cascade_action.model.change import Overlap
from cascade_action.sql.binding.expressions import star_of
from cascade_action.sql.binding.scope import Expansion, Match
from cascade_action.sql.binding.values import Field
from cascade_action.sql.editing.draft import Draft, Modifier
from cascade_action.sql.editing.splices import Splice, listed_at, put


def bridge(draft: Draft, field: Field, qualifier: str = "") -> str:
    """`new as old`."""
    old = draft.own_spelling(field)
    return f"{qualifier}{draft.new_spelling(field, draft.dialect.unquoted(old))} {draft.keyword('as')} {old}"


def bridged_star(draft: Draft, expansion: Expansion, lagging: list[Match]) -> list[Splice]:
    """The edits that give these columns their old names at a `*`; none if that cannot be done here."""
    extent = draft.own_star(expansion.node)
    if extent is None:
        return []
    start, end, modifiers = extent
    if draft.dialect.star_renames and not draft.baseline.has_duplicate_columns:
        return _renamed(draft, end, modifiers, lagging)
    words = {modifier.word for modifier in modifiers} - (
        {"replace"} if replaces_only_ended(draft, expansion) else set()
    )
    if words & {"replace", "rename"}:
        return []
    bridges = {id(match): partial(bridge, draft, match.field) for match in lagging}
    return listed(draft, expansion, (start, end), bridges)


def replaces_only_ended(draft: Draft, expansion: Expansion) -> bool:
    """Whether it is `* replace (coalesce(new, old) as old)`, and the old column has now gone."""
    star = star_of(expansion.node)
    ended = {id(node) for node, derivation in draft.branch.notes.derived if derivation.overlap is Overlap.ENDS}
    items = star.args.get("replace") if star else None
    return bool(items) and all(id(item.this) in ended for item in items or ())


def _renamed(draft: Draft, end: int, modifiers: list[Modifier], lagging: list[Match]) -> list[Splice]:
    bridges = ", ".join(bridge(draft, match.field) for match in lagging)
    if not modifiers or modifiers[-1].word != "rename":
        return put(draft.source.after(end), f" {draft.keyword('rename')} ({bridges})")
    return put(draft.source.before(end - 1), f", {bridges}") if modifiers[-1].has_parentheses else []


def listed(
    draft: Draft,
    expansion: Expansion,
    extent: tuple[int, int],
    bridges: Mapping[int, Callable[[str], str]],
    further: Sequence[Match] = (),
) -> list[Splice]:
    """The columns in place of the star. `bridges` write some of them, by the id of their match, given a qualifier."""
    span = draft.source.span(*extent)
    columns = [match for match in expansion.columns if match and match.field.placed and match.field.spelling]
    has_using = any(using.join.parent is expansion.node.parent for using in draft.branch.notes.usings)
    if span is None or len(columns) < len(expansion.columns) or (has_using and isinstance(expansion.node, exp.Star)):
        return []  # warehouses differ on where `*` puts the columns of USING
    is_qualified = isinstance(expansion.node, exp.Column) or len(expansion.scope.sources) > 1
    items = []
    for match in (*columns, *further):
        qualifier = match.qualifier if is_qualified else ""
        write = bridges.get(id(match))
        items.append(write(qualifier) if write else qualifier + draft.in_file_case(match.field.spelling))
    return listed_at(span, items, draft.text)
