"""The fallbacks: a subquery that restores the old names, around the changed table or around the whole model."""

from collections.abc import Callable, Sequence

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from cascade_action.sql.analysis.derived_reads import is_unbuilt
from cascade_action.sql.binding.shorthands import is_shorthand
from cascade_action.sql.binding.sources import options_of
from cascade_action.sql.binding.values import Entry, Field, Relation
from cascade_action.sql.dialects import Restriction
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.expression_text import added_columns, rebuilt
from cascade_action.sql.editing.splices import Splice, fits_on_line, line_break, newline_of, put
from cascade_action.sql.editing.stars import bridge
from cascade_action.sql.source_map import Span

_HOLDS_ARGUMENT = (exp.Subquery, exp.Func, exp.TableFromRows)
_AFTER_FROM_ITEM = {
    *(TokenType.COMMA, TokenType.SEMICOLON, TokenType.R_PAREN, TokenType.PIPE_GT, TokenType.ON, TokenType.USING),
    *(TokenType.JOIN, TokenType.INNER, TokenType.OUTER, TokenType.LEFT, TokenType.RIGHT, TokenType.FULL),
    *(TokenType.CROSS, TokenType.NATURAL, TokenType.LATERAL, TokenType.PIVOT, TokenType.UNPIVOT),
    *(TokenType.WHERE, TokenType.GROUP_BY, TokenType.HAVING, TokenType.QUALIFY, TokenType.WINDOW),
    *(TokenType.ORDER_BY, TokenType.LIMIT, TokenType.UNION, TokenType.INTERSECT, TokenType.EXCEPT),
}


def table_wraps(draft: Draft) -> list[Splice]:
    """A subquery around each changed table: `from (select * rename (new as old) from orders) as orders`."""
    splices = []
    for table, relation in draft.branch.notes.tables:
        extents = [extent for part in table.parts if (extent := draft.extent(part))]
        items = _table_columns(draft, table, relation)
        is_written_to = table.arg_key == "this" and isinstance(table.parent, exp.DML | exp.Schema)
        if extents and items and not is_written_to:
            first, last = draft.token_at(min(extents)[0] + 1) - 1, draft.token_at(max(end for _, end in extents)) - 1
            splices += _wrap(draft, table, items, first, last)
    return splices


def subquery_around(draft: Draft, table: exp.Table, relation: Relation) -> tuple[str, str] | None:
    """The text to put before and after a table's name, on one line; None if the table has its old names."""
    items = _table_columns(draft, table, relation)
    return (f"({_select(draft, items, ' ')}", ")" + _alias(draft, table)) if items else None


def _wrap(draft: Draft, table: exp.Table, items: list[str], first: int, last: int) -> list[Splice]:
    """Around the table whose name has these tokens."""
    tokens, alias = draft.tokens, _alias(draft, table)
    lead = [token.text.lower() for token in tokens[max(first - 2, 0) : first]]
    select = table.parent_select
    if select and is_shorthand(select) and "table" in lead and isinstance(select.parent, _HOLDS_ARGUMENT):
        return _table_argument(draft, items, first, last)
    is_streamed = "stream" in lead and table.find_ancestor(exp.Stream, exp.Select) is not select
    if is_streamed or options_of(table):  # which all go inside, with the alias
        first -= len(lead) - lead.index("stream") if is_streamed else bool(table.args.get("only"))
        last = _end_of_item(draft, first)
        holder = table.parent if is_streamed and table.parent and table.parent.alias else table
        alias = _as(draft, holder.args["alias"].this) if holder.alias else alias
    start, end = draft.source.before(tokens[first].start), draft.source.after(tokens[last].end + 1)
    if not (start and end and start.path == end.path == draft.source.path):
        return []
    opening, closing = f"({_select(draft, items, ' ')}", ")"
    if not fits_on_line(opening, draft.text, start.start):
        outer = line_break(draft.text, start.start)
        opening, closing = f"({outer}    {_select(draft, items, outer + '    ')}", f"{outer})"
    return put(start, opening) + put(end, closing + alias)


def _table_argument(draft: Draft, items: list[str], first: int, last: int) -> list[Splice]:
    """`table t` becomes `(select … from t)`, and `table(t)` becomes `table(select … from t)`."""
    before, select = draft.tokens[first - 1], _select(draft, items, " ")
    if before.token_type is TokenType.L_PAREN:
        return put(draft.source.before(draft.tokens[first].start), select)
    keyword, end = draft.source.span(before.start, before.end + 1), draft.source.after(draft.tokens[last].end + 1)
    return put(keyword, f"({select.rstrip()}") + put(end, ")")


def _end_of_item(draft: Draft, index: int) -> int:
    """The last token of the FROM item that starts at this one."""
    while index + 1 < len(draft.tokens) and draft.tokens[index + 1].token_type not in _AFTER_FROM_ITEM:
        index = draft.closing(index + 1)
    return index


def _table_columns(draft: Draft, table: exp.Table, relation: Relation) -> list[str]:
    """The select list of a subquery around the table, with the pseudo-columns that the model takes from it."""
    items = _restoring(draft, relation.entries, lambda field: _lags(draft, field))
    if draft.dialect.grammar == "oracle":  # where a subquery's column may not be called ROWID
        return items
    listed = {field.name.lower() for field in relation.fields}
    pseudo = {
        field.name: draft.written(name)
        for name, (source, field), *_ in (draft.branch.notes.references if items else ())
        if source and source.node is table and source.pseudo_column and source.pseudo_column(field.name)
        if field.name.lower() not in listed
    }
    needs_alias = draft.dialect.name == "bigquery"
    return items + [f"{name} {draft.keyword('as')} {name}" if needs_alias else name for name in pseudo.values()]


def model_wrap(draft: Draft, start: int, end: int, renamed: Sequence[str]) -> list[Splice]:
    """Around the query between these offsets of the file, which gives the outputs in `renamed` their new names."""
    wanted = {name.lower() for name in renamed}
    entries = draft.branch.own_statements[0].result.entries
    items = _restoring(draft, entries, lambda field: field.name.lower() in wanted and bool(field.origin))
    if not items:
        return []
    path, newline = draft.source.path, newline_of(draft.text)
    head = f"{_select(draft, items, newline)}({newline}"
    tail = f"{newline}){draft.table_alias('renamed')}"
    return put(Span(path, start, start), head) + put(Span(path, end, end), tail)


def _select(draft: Draft, items: list[str], gap: str) -> str:
    """`select … from `, with a space or a line break as the gap between its parts."""
    inner = f"{gap}    " if gap != " " and len(items) > 1 else " "
    return f"{draft.keyword('select')}{','.join(inner + item for item in items)}{gap}{draft.keyword('from')} "


def _lags(draft: Draft, field: Field) -> bool:
    diff = draft.baseline.diffs.get(field.origin.table) if field.origin else None
    is_adopted = field.origin in draft.baseline.side.adopted or (diff and diff.is_adopted)
    return bool(draft.baseline.new_name(field.origin)) and not is_adopted


def _restoring(draft: Draft, entries: Sequence[Entry], lags: Callable[[Field], bool]) -> list[str]:
    """A select list that gives these columns their old names; nothing if all have them."""
    fields = [entry for entry in entries if isinstance(entry, Field) and not draft.baseline.only_carries_dropped(entry)]
    lagging = [field for field in fields if lags(field)]
    if unbuilt := [field for field in fields if is_unbuilt(draft.baseline, field)]:
        return _rebuilding(draft, entries, lagging, unbuilt)
    if not lagging:
        return []
    bridges = [bridge(draft, field) for field in lagging]
    if draft.dialect.star_renames and not draft.baseline.has_duplicate_columns:
        return [f"* {draft.keyword('rename')} ({', '.join(bridges)})"]
    if all(isinstance(entry, Field) and entry.placed for entry in entries):
        return [bridge(draft, field) if lags(field) else draft.in_file_case(field.spelling) for field in fields]
    if not draft.dialect.star_excludes:
        return ["*", *bridges]
    new = ", ".join(draft.new_spelling(field, draft.in_file_case(field.spelling)) for field in lagging)
    return [f"* {draft.keyword(draft.dialect.star_excludes)} ({new})", *bridges]


def _rebuilding(draft: Draft, entries: Sequence[Entry], lagging: list[Field], unbuilt: list[Field]) -> list[str]:
    """As `_restoring`, where some columns need an expression."""
    bridges = {id(field): bridge(draft, field) for field in lagging} | {id(f): rebuilt(draft, f) for f in unbuilt}
    fields = [entry for entry in entries if isinstance(entry, Field) and not draft.baseline.only_carries_dropped(entry)]
    stale = [field for field in unbuilt if not field.is_rebuilt]
    if len(stale) == len(bridges) and draft.dialect.star_replaces:
        return [f"* {draft.keyword('replace')} ({', '.join(bridges.values())})"]
    is_placed = all(isinstance(entry, Field) and entry.placed for entry in entries)
    are_last = [*map(id, fields[-len(unbuilt) :])] == [*bridges]
    if is_placed and (stale or not are_last or Restriction.STAR_IN_LIST in draft.dialect.restrictions):
        columns = (*fields, *added_columns(draft, unbuilt[0], fields))
        return [bridges.get(id(field)) or draft.in_file_case(field.spelling) for field in columns]
    if stale and draft.dialect.star_excludes:
        names = ", ".join(draft.in_file_case(field.spelling) for field in stale)
        return [f"* {draft.keyword(draft.dialect.star_excludes)} ({names})", *bridges.values()]
    return ["*", *bridges.values()]


def _alias(draft: Draft, table: exp.Table) -> str:
    return "" if table.alias else _as(draft, table.parts[-1])


def _as(draft: Draft, name: exp.Expr) -> str:
    return draft.table_alias(draft.written(name)) if isinstance(name, exp.Identifier) else ""
