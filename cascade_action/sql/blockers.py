"""The reasons why a model needs a person, each with its line.

A reason is in the present tense, which holds for a change that was made and for one that is only planned.
"""

from collections.abc import Iterator

from cascade_action.model.change import Kind
from cascade_action.model.patch import Role
from cascade_action.sql.analysis.baseline import Baseline
from cascade_action.sql.analysis.derived_reads import obstacles, type_clashes
from cascade_action.sql.analysis.project_binder import ProjectBinder
from cascade_action.sql.analysis.uses import doubts, table_lines
from cascade_action.sql.binding.values import Origin
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.models import Model
from cascade_action.sql.names import Name, is_known
from cascade_action.sql.rules import RowHistory
from cascade_action.sql.schema_diff import SchemaDiff
from cascade_action.sql.source_map import SourceMaps
from cascade_action.sql.text import has_word, line_at, lowered

_DOES = {Role.COMPUTES: "feeds a value", Role.SHAPES: "decides which rows come out"}
_HAPPENED = {
    Kind.RENAME: "was renamed to {}",
    Kind.DROP: "was dropped",
    Kind.RETYPE: "now has the type {}",
    Kind.ADD: "was added",
}


def unreadable(model: Model, diffs: list[SchemaDiff], problem: CannotTell) -> CannotTell | None:
    """The leftover for a file that cannot be rendered; None if no change breaks it, or it looks repaired by hand."""
    text = lowered(model.files[model.path])
    for diff in (diff for diff in diffs if diff.is_breaking):
        only_renames = all(change.kind is Kind.RENAME for change in diff.changes if change.breaking)
        taken = (diff.is_followed_in(text, old) for old in diff.successors)
        if only_renames and not diff.reuses_names and all(taken):
            continue
        names = ", ".join(change.column or "the table" for change in diff.changes if change.breaking)
        named = [text.index(word) for word in diff.columns if has_word(text, word)]
        line = problem.line if problem.line > 1 or not named else line_at(text, min(named))
        return CannotTell(f"it may read {names} of {diff.table}, but {problem.reason}", line)
    return None


def before_editing(binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> list[CannotTell]:
    """What no edit can repair, or no proof can cover."""
    gone = [
        CannotTell(f"it reads {diff.table}, which {_gone(diff)}", line)
        for diff in baseline.diffs.values()
        if diff.is_table_dropped
        for line in table_lines(binder, baseline, maps, diff.key)[:1]
    ]
    is_rebuilt = baseline.derived or any(diff.ended for diff in baseline.diffs.values())
    unbuilt = [
        CannotTell(reason, maps.of(branch).line(node))
        for branch in (baseline.branches if is_rebuilt else ())
        for reason, node in obstacles(baseline, branch, maps.of(branch))
    ]
    return gone or unbuilt[:1] or (list(doubts(binder, baseline, maps))[:3] if baseline.is_breaking else [])


def to_any_edit(binder: ProjectBinder, baseline: Baseline, maps: SourceMaps) -> list[CannotTell]:
    """Why even a proved edit may not be made, as in a read-only file; empty if it may."""
    if reason := baseline.model.rules.read_only:
        return [CannotTell(f"it needs an edit, but {reason}", _first_line(baseline, maps))]
    clashes = [CannotTell(reason, _first_line(baseline, maps)) for reason in type_clashes(baseline, binder.dialect)]
    return clashes or list(_guesses(baseline, maps))


def unproved(baseline: Baseline, maps: SourceMaps, objection: str) -> list[CannotTell]:
    """The uses of a dropped column that only a person can replace; failing those, why no edit was proved."""
    needed = [
        CannotTell(f"{_named(baseline, origin)} is dropped, and here it {_DOES[role]}", line)
        for origin, role, line in _active_uses(baseline, maps)
        if origin in baseline.dropped
    ]
    if needed:
        return needed
    line = _first_line(baseline, maps)
    carried = (
        o
        for branch in baseline.branches
        for each in branch.own_statements
        for f in each.result.fields
        for o in f.value.carries
    )
    lost = next((origin for origin in carried if origin in baseline.dropped), None)
    if lost and baseline.history is RowHistory.KEPT:
        return [CannotTell(f"{_named(baseline, lost)} is dropped, and this model keeps its history", line)]
    if lost and (taker := baseline.model.rules.result_taker):
        return [CannotTell(f"{_named(baseline, lost)} is dropped, and {taker} may take it from this result", line)]
    if lost:
        return [CannotTell(f"{_named(baseline, lost)} is dropped, and cannot just be left out: {objection}", line)]
    reason = f"no edit could be proved right: {objection}"
    if other := _table_of_other_caller(baseline):
        reason = f"this SQL is shared and also runs on {other}, and {reason}"
    unlisted = [diff.table for diff in baseline.diffs.values() if not diff.before.is_listed]
    return [CannotTell(reason + (f" (the columns of {unlisted[0]} are not known)" if unlisted else ""), line)]


def _table_of_other_caller(baseline: Baseline) -> str:
    """A table that takes the changed one's place: `raw.users` for `top("raw.orders")` and `top("raw.users")`."""
    changed = [diff.name for diff in baseline.diffs.values()]
    ours, theirs = set[Name](), set[Name]()
    for branch in baseline.branches if baseline.model.rules.has_callers else ():
        names = {table.name for table in branch.tables.values() if is_known(table.name.table)}
        (ours if any(name.agrees_with(each) for name in names for each in changed) else theirs).update(names)
    return min((name.dotted for name in theirs - ours), default="") if ours else ""


def remaining(baseline: Baseline, maps: SourceMaps) -> list[CannotTell]:
    """The problems that no edit repairs: each use of a column whose type has changed."""
    found = []
    uses = [(origin, _DOES[role], line) for origin, role, line in _active_uses(baseline, maps)]
    taker = baseline.model.rules.result_taker
    if any(diff.retypes for diff in baseline.diffs.values()) and (taker or baseline.history is not RowHistory.NONE):
        outputs = (field for each in baseline.branches[0].own_statements for field in each.result.fields)
        line = _first_line(baseline, maps)
        does = f"is handed to {taker}" if taker else "joins rows of the old type"
        uses += [(origin, does, line) for f in outputs for origin in sorted(f.value.carries)]
    for origin, does, line in uses:
        change = baseline.diffs[origin.table].retypes.get(origin.column)
        if change and change.breaking:
            was = f" from {change.was}" if change.was else ""
            found.append(
                CannotTell(f"{_named(baseline, origin)} changes{was} to {change.to}, and here it {does}", line)
            )
    return found


def with_changes(problem: CannotTell, baseline: Baseline) -> CannotTell:
    """The problem with "What changed: …" added, for a language model, which sees nothing else of the incident."""
    changes = [
        f"{diff.table}.{change.column} {_HAPPENED[change.kind].format(change.to)}"
        for diff in baseline.diffs.values()
        for change in diff.changes
        if change.certain and change.kind in _HAPPENED
    ]
    return CannotTell(f"{problem.reason}. What changed: {'; '.join(changes)}", problem.line)


def _gone(diff: SchemaDiff) -> str:
    successor = next((change.to for change in diff.changes if not change.column), None)
    return f"is gone (perhaps now {successor})" if successor else "is dropped"


def _guesses(baseline: Baseline, maps: SourceMaps) -> Iterator[CannotTell]:
    """Each bare new name that may be the column of a table of unknown columns, or a repair made by hand."""
    used = {touch.origin for branch in baseline.branches for touch in branch.notes.touches}
    diffs = baseline.diffs.items()
    unused = {new.lower() for key, diff in diffs for old, new in diff.renames.items() if Origin(key, old) not in used}
    for branch in baseline.branches:
        for reference in branch.notes.references:
            if reference.is_guess and reference.name.name.lower() in unused:
                reason = f"{reference.name.name} may be the renamed column or one of a table that the catalog lacks"
                yield CannotTell(reason, maps.of(branch).line(reference.name))


def _active_uses(baseline: Baseline, maps: SourceMaps) -> list[tuple[Origin, Role, int]]:
    touches = ((branch, touch) for branch in baseline.branches for touch in branch.notes.touches if touch.role in _DOES)
    uses = {(touch.origin, touch.role, maps.of(branch).line(touch.node)) for branch, touch in touches}
    return sorted(uses, key=lambda use: (use[2], use[0], use[1]))


def _first_line(baseline: Baseline, maps: SourceMaps) -> int:
    touched = [maps.of(branch).line(touch.node) for branch in baseline.branches for touch in branch.notes.touches]
    starred = [maps.of(branch).line(each.node) for branch in baseline.branches[:1] for each in branch.notes.expansions]
    return min(touched or starred, default=1)


def _named(baseline: Baseline, origin: Origin) -> str:
    diff = baseline.diffs[origin.table]
    return f"{diff.table}.{diff.columns[origin.column]}"
