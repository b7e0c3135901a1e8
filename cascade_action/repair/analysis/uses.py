"""How a model uses the watched columns, and what stands in the way of knowing."""

import re
from collections.abc import Iterator

from cascade_action.model.patch import Reading, Role, Use
from cascade_action.repair.analysis.baseline import Baseline
from cascade_action.repair.analysis.project_binder import BoundBranch, ProjectBinder
from cascade_action.repair.analysis.source_map import Made, SourceMaps
from cascade_action.repair.dbt.project.macros import words_of
from cascade_action.repair.dbt.project.search import has_word
from cascade_action.repair.dbt.template.segments import SegmentKind, segments
from cascade_action.repair.documents import line_at
from cascade_action.sql.binding.statements import Unparsed
from cascade_action.sql.binding.values import Origin
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN_VALUE, Name

_TAKES_EVERY_COLUMN = re.compile(
    r"(?:select|distinct|[,.])\s*\*|\bnatural\b|\bclone\b|\(\s*like\b|\Acopy\s+[\w.\"]+\s+to\b"
    r"|\b(?:as|union|all|into\s+\S+)\s+table\s"  # `table orders` is short for `select * from orders`
)
_READS_NOTHING = re.compile(r"\s*(?:alter\s+table|grant|revoke|truncate|vacuum|comment|lock)\b", re.IGNORECASE)
_BLOCK = re.compile(r"\{%[-+]?\s*(end)?for\b")


def reading_of(binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Reading:
    uses = {use: None for run in baseline.runs for use in _uses(baseline, run, maps)}
    doubt = next(doubts(binder, baseline, maps), None) or next(unreached(baseline, maps), None)
    ordered = tuple(sorted(uses, key=lambda use: (use.line, use.column, use.role)))
    causes = tuple(dict.fromkeys(cause for diff in baseline.diffs.values() for cause in diff.causes))
    return Reading(baseline.model.path, baseline.model.relation, ordered, doubt.reason if doubt else "", causes)


def table_lines(binder: ProjectBinder, baseline: Baseline, maps: SourceMaps, key: str) -> list[int]:
    """Where the model names a changed table."""
    lines = {
        maps.of(run).line(node)
        for run in baseline.runs
        for node, _ in run.bound.notes.tables
        for parts, table in run.tables.items()
        if parts[-1] == node.name.lower() and (found := binder.diff_of(table)) and found[0].key == key
    }
    return sorted(lines) or [1]


def doubts(binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> Iterator[CannotTell]:
    """Reasons why the model may use a changed column in a way that binding has not seen."""
    for run in baseline.runs:
        for item in run.bound.unparsed:
            if _matters(item, baseline):
                reason = f"its SQL cannot be read as {binder.dialect.name}: {item.reason}"
                yield CannotTell(reason, maps.of(run).line(item.offset))
        for key, fault in run.bound.notes.faults.items():
            if isinstance(key, tuple) and key[0] == "unbound" and UNKNOWN_VALUE in key[1]:
                reason = "it takes a column's name from a query or from a var that has no value here"
                yield CannotTell(reason, maps.of(run).line(fault.node))


def unreached(baseline: Baseline, maps: SourceMaps) -> Iterator[CannotTell]:
    """Old names in the body of a loop that no branch enters, such as one over a var that is empty by default."""
    path = baseline.model.path
    old = {name.rpartition(".")[2] for diff in baseline.diffs.values() for name in (*diff.renames, *diff.drops)}
    text, depth = maps.texts[path], 0
    for segment in segments(text) if baseline.model.file.package and "for" in text else ():
        if block := _BLOCK.match(text, segment.start):
            depth += -1 if block[1] else 1
        names = (
            words_of(text[segment.start : segment.end]) & old if depth and segment.kind is SegmentKind.TEXT else None
        )
        if names and not any(_is_reached(maps, run, segment.start, segment.end) for run in baseline.runs):
            name = min(names)
            line = line_at(text, text.lower().index(name, segment.start))
            yield CannotTell(f"{name} is in a loop that does not run with the project's own vars", line)


def _is_reached(maps: SourceMaps, run: BoundBranch, start: int, end: int) -> bool:
    source = maps.of(run)
    spans = [region.piece.span for region in source.regions if region.piece.made is Made.TEXT]
    return not spans or any(span.path == source.path and start <= span.start < end for span in spans)


def _matters(item: Unparsed, baseline: Baseline) -> bool:
    text = item.text.lower()
    return any(
        has_word(text, Name.of(diff.table).table)
        and (diff.built or not _READS_NOTHING.match(text))  # the table's own migrations are no readers
        and (any(has_word(text, word) for word in diff.words) or _TAKES_EVERY_COLUMN.search(text))
        for diff in baseline.diffs.values()
    )


def _uses(baseline: Baseline, run: BoundBranch, maps: SourceMaps) -> Iterator[Use]:
    outputs = [field for statement in run.own_statements for field in statement.result.fields]

    def use(origin: Origin, role: Role, line: int, through_star: bool = False) -> Use:
        diff = baseline.diffs[origin.table]
        fed = (field for field in outputs if origin in field.value.all_reads)
        names = tuple(dict.fromkeys(field.spelling.strip('"`') for field in fed if field.spelling))
        return Use(diff.table, diff.columns[origin.column], role, line, names, through_star)

    touches = run.bound.notes.touches
    for touch in touches:
        yield use(touch.origin, touch.role, maps.of(run).line(touch.node))
    carried = {touch.origin for touch in touches if touch.role is Role.CARRIES}
    for field in outputs:
        starred = field.value.carries or (field.value.all_reads if field.value.members else frozenset())
        for origin in sorted(starred - carried):
            stars = [expansion.node for expansion in run.bound.notes.expansions]
            line = maps.of(run).line(next(iter([*field.trail, *stars]), None))
            yield use(origin, Role.CARRIES, line, through_star=True)
