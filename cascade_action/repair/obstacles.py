"""The reasons why a model needs a person, each with its line."""

from collections.abc import Iterator

from cascade_action.model.change import Kind
from cascade_action.model.patch import Role
from cascade_action.repair.analysis import travel
from cascade_action.repair.analysis.baseline import Baseline
from cascade_action.repair.analysis.shift import Shift
from cascade_action.repair.analysis.source_map import SourceMaps
from cascade_action.repair.analysis.uses import doubts, table_lines, unreached
from cascade_action.repair.analysis.world import World
from cascade_action.repair.binding.values import Origin
from cascade_action.repair.contents.layout import FileKind
from cascade_action.repair.contents.models import Model
from cascade_action.repair.contents.search import has_taken, has_word, lowered
from cascade_action.repair.documents import line_at
from cascade_action.repair.limits import CannotTell

_DOES = {Role.COMPUTES: "feeds a value", Role.SHAPES: "decides which rows come out"}
_HAPPENED = {
    Kind.RENAME: "was renamed to {}",
    Kind.DROP: "was dropped",
    Kind.RETYPE: "now has the type {}",
    Kind.ADD: "was added",
}


def is_breaking(shift: Shift) -> bool:
    return not shift.is_adopted and any(change.breaking and change.certain for change in shift.changes)


def unreadable(world: World, model: Model, shifts: list[Shift], problem: CannotTell) -> CannotTell | None:
    """For a file that cannot be rendered."""
    text = lowered(world.inventory.files[model.path])
    for shift in filter(is_breaking, shifts):
        only_renames = all(change.kind is Kind.RENAME for change in shift.changes if change.breaking)
        if only_renames and not shift.reuses_names and all(has_taken(text, *pair) for pair in shift.renames.items()):
            continue
        names = ", ".join(change.column or "the table" for change in shift.changes if change.breaking)
        named = [text.index(word) for word in shift.columns if has_word(text, word)]
        line = problem.line if problem.line > 1 or not named else line_at(text, min(named))
        return CannotTell(f"it may read {names} of {shift.table}, but {problem.reason}", line)
    return None


def before_editing(world: World, baseline: Baseline, maps: SourceMaps) -> list[CannotTell]:
    """What no edit can mend, or no proof can cover."""
    gone = [
        CannotTell(f"it reads {shift.table}, which was dropped", line)
        for shift in baseline.shifts.values()
        if shift.is_table_dropped
        for line in table_lines(world, baseline, maps, shift.key)[:1]
    ]
    return gone or (list(doubts(world, baseline, maps))[:3] if any(map(is_breaking, baseline.shifts.values())) else [])


def to_any_edit(world: World, baseline: Baseline, maps: SourceMaps) -> list[CannotTell]:
    """Why even a proved edit may not be made."""
    package = baseline.model.file.package
    line = _first_line(baseline, maps)
    if package and package.is_installed:
        return [CannotTell(f"it needs an edit, but belongs to the installed package {package.name}", line)]
    for shift in baseline.unsure:
        reason = f"its table may be {shift.table} or another of that name; set the repository's database and schema"
        return [CannotTell(reason, table_lines(world, baseline, maps, shift.key)[0])]
    return list(_guesses(baseline, maps))


def unproved(baseline: Baseline, maps: SourceMaps, objection: str) -> list[CannotTell]:
    """The uses of a dropped column that only a person can replace; failing those, why no edit was proved."""
    needed = [
        CannotTell(f"{_named(baseline, origin)} was dropped, and here it {_DOES[role]}", line)
        for origin, role, line in _active_uses(baseline, maps)
        if origin in baseline.dropped
    ]
    if needed:
        return needed
    line = _first_line(baseline, maps)
    carried = (
        o for run in baseline.runs for each in run.own_statements for f in each.result.fields for o in f.value.carries
    )
    lost = next((origin for origin in carried if origin in baseline.dropped), None)
    if lost and (travel.is_incremental(baseline) or baseline.model.kind is FileKind.SNAPSHOT):
        return [CannotTell(f"{_named(baseline, lost)} was dropped, and this model keeps its history", line)]
    if lost:
        return [CannotTell(f"{_named(baseline, lost)} was dropped, and cannot just be left out: {objection}", line)]
    reason = f"no edit could be proved right: {objection}"
    unlisted = [shift.table for shift in baseline.shifts.values() if not shift.before.is_listed]
    return [CannotTell(reason + (f" (the columns of {unlisted[0]} are not known)" if unlisted else ""), line)]


def remaining(world: World, baseline: Baseline, maps: SourceMaps) -> list[CannotTell]:
    """What is left once the SQL binds again: loops that were not entered, and uses of a column with another type."""
    found = list(unreached(baseline, maps)) if any(map(is_breaking, baseline.shifts.values())) else []
    uses = [(origin, _DOES[role], line) for origin, role, line in _active_uses(baseline, maps)]
    if any(shift.retypes for shift in baseline.shifts.values()) and travel.keeps_history(world, baseline):
        outputs = (field for each in baseline.runs[0].own_statements for field in each.result.fields)
        line = _first_line(baseline, maps)
        uses += [(origin, "joins rows of the old type", line) for f in outputs for origin in sorted(f.value.carries)]
    for origin, does, line in uses:
        change = baseline.shifts[origin.table].retypes.get(origin.column)
        if change and change.breaking:
            was = f" from {change.was}" if change.was else ""
            found.append(
                CannotTell(f"{_named(baseline, origin)} changed{was} to {change.to}, and here it {does}", line)
            )
    return found


def with_changes(problem: CannotTell, baseline: Baseline) -> CannotTell:
    """For a reader who sees nothing of the incident but this reason."""
    changes = [
        f"{shift.table}.{change.column} {_HAPPENED[change.kind].format(change.to)}"
        for shift in baseline.shifts.values()
        for change in shift.changes
        if change.certain and change.kind in _HAPPENED
    ]
    return CannotTell(f"{problem.reason}. What changed: {'; '.join(changes)}", problem.line)


def _guesses(baseline: Baseline, maps: SourceMaps) -> Iterator[CannotTell]:
    """The new name, bare, beside a table of unknown columns: that table's own, or a repair made by hand."""
    used = {touch.origin for run in baseline.runs for touch in run.bound.notes.touches}
    shifts = baseline.shifts.items()
    unused = {
        new.lower() for key, shift in shifts for old, new in shift.renames.items() if Origin(key, old) not in used
    }
    for run in baseline.runs:
        for reference in run.bound.notes.references:
            if reference.is_guess and reference.name.name.lower() in unused:
                reason = f"{reference.name.name} may be the renamed column or one of a table that the catalog lacks"
                yield CannotTell(reason, maps.of(run).line(reference.name))


def _active_uses(baseline: Baseline, maps: SourceMaps) -> list[tuple[Origin, Role, int]]:
    touches = ((run, touch) for run in baseline.runs for touch in run.bound.notes.touches if touch.role in _DOES)
    uses = {(touch.origin, touch.role, maps.of(run).line(touch.node)) for run, touch in touches}
    return sorted(uses, key=lambda use: (use[2], use[0], use[1]))


def _first_line(baseline: Baseline, maps: SourceMaps) -> int:
    touched = [maps.of(run).line(touch.node) for run in baseline.runs for touch in run.bound.notes.touches]
    starred = [maps.of(run).line(each.node) for run in baseline.runs[:1] for each in run.bound.notes.expansions]
    return min(touched or starred, default=1)


def _named(baseline: Baseline, origin: Origin) -> str:
    shift = baseline.shifts[origin.table]
    return f"{shift.table}.{shift.columns[origin.column]}"
