"""The fallbacks: a subquery that restores the old names, around the changed table or around the whole model."""

import re
from collections.abc import Callable, Iterator, Sequence

from sqlglot import exp

from cascade_action.repair.analysis.source_map import Span
from cascade_action.repair.dbt.project.models import config_calls
from cascade_action.repair.dbt.template.segments import STRING, SegmentKind, segments
from cascade_action.sql.binding.values import Entry, Field, Relation
from cascade_action.sql.editing.draft import Draft
from cascade_action.sql.editing.splices import Splice, fits_on_line, line_break, newline_of, put
from cascade_action.sql.editing.stars import bridge

_CALL = re.compile(r"""(?:ref|source)\s*\((?:\s*["'][^"']*["']\s*,)?\s*["']([^"']*)["']\s*\)""")
_LOOP_VARIABLE = re.compile(r"\{%[-+]?\s*for\s+(\w+)\s+in\b")
_SNAPSHOT_TAG = re.compile(r"\{%[-+]?\s*(end)?snapshot\b.*?%\}", re.DOTALL)
_LEADING_COMMENTS = re.compile(r"(?:\s|--[^\n]*|/\*.*?\*/|\{#.*?#\})*+", re.DOTALL)


def table_wraps(draft: Draft) -> list[Splice]:
    splices = []
    for table, relation in draft.run.bound.notes.tables:
        extents = [extent for part in table.parts if (extent := draft.extent(part))]
        items = _restoring(draft, relation.entries, lambda field: _lags(draft, field))
        if not extents or not items or isinstance(table.parent, exp.Insert | exp.Schema | exp.Update | exp.Delete):
            continue
        start, end = draft.source.before(min(extents)[0]), draft.source.after(max(end for _, end in extents))
        if start and end and start.path == end.path == draft.source.path:
            opening, closing = f"({_select(draft, items, ' ')}", ")"
            if not fits_on_line(opening, draft.text, start.start):
                outer = line_break(draft.text, start.start)
                opening, closing = f"({outer}    {_select(draft, items, outer + '    ')}", f"{outer})"
            splices += put(start, opening) + put(end, closing + _alias(draft, table))
    return splices


def wraps_in_loops(draft: Draft) -> Iterator[list[Splice]]:
    """Where a loop's variable picks the table, only the turn that picks the changed one gets the subquery."""
    variables = set(_LOOP_VARIABLE.findall(draft.text))
    wraps = sorted(table_wraps(draft)) if variables else []
    if len(wraps) != 2:
        return
    opening, closing = wraps
    tag = draft.text[opening.start : closing.end]
    for variable in sorted(variables.intersection(re.findall(r"\w+", tag))):
        for string in dict.fromkeys(STRING.findall(draft.text)):
            if any(string[1:-1].lower() in diff.table.lower() for diff in draft.baseline.diffs.values()):
                either = (
                    f"{{% if {variable} == {string} %}}{opening.text}{tag}{closing.text}{{% else %}}{tag}{{% endif %}}"
                )
                yield [Splice(opening.path, opening.start, closing.end, either)]


def argument_wraps(draft: Draft) -> list[Splice]:
    """For a table that is handed to a macro, the subquery is built in Jinja. A subquery's columns cannot be listed."""
    splices = []
    tags = [segment for segment in segments(draft.text) if segment.kind in (SegmentKind.OUTPUT, SegmentKind.STATEMENT)]
    calls = [call for tag in tags for call in _CALL.finditer(draft.text, tag.start, tag.end)]
    for table, relation in () if draft.run.branch.trace.inspected else draft.run.bound.notes.tables:
        items = _restoring(draft, relation.entries, lambda field: _lags(draft, field))
        for call in (call for call in calls if items and call[1].lower() == table.name.lower()):
            head = f"({_select(draft, items, ' ')}"
            text = f"({head!r} ~ {call[0]} ~ {')' + _alias(draft, table)!r})"
            splices.append(Splice(draft.source.path, *call.span(), text))
    return splices


def model_wrap(draft: Draft, result: Relation, renamed: Sequence[str]) -> list[Splice]:
    """`renamed` are the outputs that the model's own SQL would give under their new names."""
    wanted = {name.lower() for name in renamed}
    items = _restoring(draft, result.entries, lambda field: field.name.lower() in wanted and bool(field.origin))
    if not items:
        return []
    text, path, newline = draft.text, draft.source.path, newline_of(draft.text)
    start, end = _body(text)
    head = f"{_select(draft, items, newline)}({newline}"
    tail = f"{newline}) {draft.keyword('as')} renamed"
    return put(Span(path, start, start), head) + put(Span(path, end, end), tail)


def _select(draft: Draft, items: list[str], gap: str) -> str:
    """`select … from `, with a space or a line break as the gap between its parts."""
    inner = f"{gap}    " if gap != " " and len(items) > 1 else " "
    return f"{draft.keyword('select')}{','.join(inner + item for item in items)}{gap}{draft.keyword('from')} "


def _body(text: str) -> tuple[int, int]:
    """The template without its leading comments and `config()`, or a snapshot's tags."""
    tags = list(_SNAPSHOT_TAG.finditer(text))
    start, end = (tags[0].end(), tags[-1].start()) if tags else (0, len(text))
    configs = dict(config_calls(text))
    while (gap := _LEADING_COMMENTS.match(text, start)) and gap.end() in configs:
        start = configs[gap.end()]
    return gap.end() if gap else start, len(text[:end].rstrip())


def _lags(draft: Draft, field: Field) -> bool:
    diff = draft.baseline.diffs.get(field.origin.table) if field.origin else None
    is_adopted = field.origin in draft.baseline.side.adopted or (diff and diff.is_adopted)
    return bool(draft.baseline.new_name(field.origin)) and not is_adopted


def _restoring(draft: Draft, entries: Sequence[Entry], lags: Callable[[Field], bool]) -> list[str]:
    """A select list that gives these columns their old names; nothing if all have them."""
    fields = [entry for entry in entries if isinstance(entry, Field) and not draft.baseline.only_carries_dropped(entry)]
    lagging = [field for field in fields if lags(field)]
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


def _alias(draft: Draft, table: exp.Table) -> str:
    name = table.parts[-1]
    if table.alias or not isinstance(name, exp.Identifier):
        return ""
    return f" {draft.keyword('as')} {draft.written(name)}"
