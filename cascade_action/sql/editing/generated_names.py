"""Bridges the aliases that a template makes out of a table's own columns, as in `"{{ c }}" as {{ c | lower }}`.

Such an alias follows a rename by itself, so the edit belongs where it is read.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp

from cascade_action.sql.binding.expressions import last_name
from cascade_action.sql.binding.values import Entry, Field
from cascade_action.sql.branches import BoundBranch
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.splices import Splice, in_case_of, newline_of, put
from cascade_action.sql.source_map import Span


class Respelled(NamedTuple):
    before: Field
    after: Field


def bridged_readers(draft: Draft, after: BoundBranch) -> Iterator[Splice]:
    """`after` is the draft's branch as it renders once the table has changed."""
    aliases = {id(pair.before): pair.after for pair in _respelled_aliases(draft, after)}
    for name, match, *_ in draft.branch.notes.references:
        if (new := aliases.get(id(match.field))) and (span := draft.inner_span(name)):
            is_plain = not draft.dialect.needs_quotes(new.name)
            spelling = in_case_of(name.name, new.name) if is_plain else new.spelling
            yield from put(span, new.name if name.quoted else spelling)
            column, extent = name.parent, draft.extent(name)
            if column and extent and _is_projection(column) and last_name(column) is name:
                yield from put(draft.source.after(extent[1]), draft.alias(name))


def bridged_outputs(draft: Draft, after: BoundBranch, start: int, end: int) -> list[Splice]:
    """A subquery around the query between these offsets of the file, if some of its outputs would change names."""
    ours, theirs = (branch.own_statements[0].result for branch in (draft.branch, after))
    olds = {pair.after.name: pair.before for pair in _respelled(draft, ours.entries, theirs.entries)}
    if not olds or (theirs.is_open and not draft.dialect.star_renames):
        return []
    items = {field.name: draft.own_spelling(field) for field in theirs.fields}
    items |= {name: f"{items[name]} {draft.keyword('as')} {draft.own_spelling(old)}" for name, old in olds.items()}
    path, newline = draft.source.path, newline_of(draft.text)
    if draft.dialect.star_renames:
        listed = f" * {draft.keyword('rename')} ({', '.join(items[name] for name in olds)})"
    else:
        listed = ",".join(f"{newline}    {item}" for item in items.values())
    head = f"{draft.keyword('select')}{listed}{newline}{draft.keyword('from')} ({newline}"
    return put(Span(path, start, start), head) + put(Span(path, end, end), f"{newline}){draft.table_alias('renamed')}")


def _respelled_aliases(draft: Draft, after: BoundBranch) -> Iterator[Respelled]:
    for (_, ours), (_, theirs) in zip(draft.branch.notes.selects, after.notes.selects, strict=False):
        before, now = ([entry for group in groups for entry in group] for groups in (ours, theirs))
        yield from (pair for pair in _respelled(draft, before, now) if not pair.before.origin)


def _respelled(draft: Draft, before: Sequence[Entry], after: Sequence[Entry]) -> list[Respelled]:
    ours = [e for e in before if isinstance(e, Field) and not draft.baseline.only_carries_dropped(e)]
    theirs = [entry for entry in after if isinstance(entry, Field)]
    pairs = (pair for pair in map(Respelled, ours, theirs) if pair.before.value.meaning == pair.after.value.meaning)
    return [pair for pair in pairs if pair.before.name != pair.after.name and pair.before.spelling]


def _is_projection(node: exp.Expr) -> bool:
    return isinstance(node.parent, exp.Select) and node.arg_key == "expressions"
