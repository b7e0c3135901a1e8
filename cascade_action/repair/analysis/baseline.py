"""What a model meant before the change. This is what any patch of it has to mean afterwards.

A model that was already mended, wholly or in part, is read against the names that it was written for.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from cascade_action.repair.analysis.matching import Fit
from cascade_action.repair.analysis.shift import Shift, added_mark
from cascade_action.repair.analysis.world import BEFORE, Run, Side, World
from cascade_action.repair.binding.values import Entry, Field, Origin, reads_of
from cascade_action.repair.contents.inventory import Overlay
from cascade_action.repair.contents.macros import definitions
from cascade_action.repair.contents.models import Model
from cascade_action.repair.limits import CannotTell
from cascade_action.repair.names import UNKNOWN_VALUE, Name


@dataclass(frozen=True)
class Baseline:
    model: Model
    side: Side
    runs: list[Run]
    shifts: dict[str, Shift]  # of the tables that it reads, by key
    unsure: list[Shift]  # those of them whose table it names in a way that fits others too

    def new_name(self, origin: Origin | None) -> str | None:
        shift = self.shifts.get(origin.table) if origin else None
        return shift.renames.get(origin.column) if shift and origin else None

    @property
    def has_twins(self) -> bool:
        return any(shift.twins for shift in self.shifts.values())

    @cached_property
    def dropped(self) -> frozenset[Origin]:
        return frozenset(Origin(key, column) for key, shift in self.shifts.items() for column in shift.drops)

    def only_carries_dropped(self, entry: Entry) -> bool:
        return isinstance(entry, Field) and bool(entry.value.carries) and entry.value.carries <= self.dropped

    @property
    def words(self) -> frozenset[str]:
        return frozenset().union(*(shift.words for shift in self.shifts.values()))

    @property
    def causes(self) -> tuple[str, ...]:
        """Of the changes that it uses, or else of all the changed tables that it reads."""
        used = {touch.origin.table for run in self.runs for touch in run.bound.notes.touches}
        used |= {o.table for run in self.runs for each in run.bound.statements for o in reads_of(each.result.entries)}
        shifts = [shift for key, shift in self.shifts.items() if key in used] or self.shifts.values()
        return tuple(dict.fromkeys(cause for shift in shifts for cause in shift.causes))


def baseline_of(world: World, model: Model, overlay: Overlay | None = None) -> Baseline:
    runs = world.runs(model, BEFORE, overlay)
    found = world.shifts_read_by(runs)
    if not found and any(UNKNOWN_VALUE in table.name.table for run in runs for table in run.tables.values()):
        raise CannotTell("it takes a table's name from a query or from a var that has no value here")
    shifts = {key: shift for key, (shift, _) in found.items()}
    adopted = {origin for run in runs for origin in run.bound.notes.fallbacks}
    for shift in shifts.values():
        adopted.update(_adopted_by_name(shift, runs, _texts(world, model, overlay or {}) if shift.renames else []))
        if shift.reuses_names and any(origin.table == shift.key for origin in adopted):
            adopted.update(Origin(shift.key, column) for column in shift.renames)
    side = Side(frozenset(adopted))
    unsure = [shift for shift, fit in found.values() if fit is Fit.MAYBE]
    return Baseline(model, side, world.runs(model, side, overlay) if adopted else runs, shifts, unsure)


def note_of(shift: Shift) -> str:
    """The comment that says which side of a swap a file is written for. The names alone cannot."""
    renames = ", ".join(f"{old} to {new}" for old, new in shift.renames.items())
    return " ".join(f"{note_start(shift)} {renames}.".replace("{", "").split())


def note_start(shift: Shift) -> str:
    return f"Written for {Name.of(shift.table).table} after it renamed"


def _adopted_by_name(shift: Shift, runs: list[Run], texts: list[str]) -> Iterator[Origin]:
    """The signs of adoption that binding does not show."""
    is_noted = shift.reuses_names and bool(texts) and note_of(shift) in texts[0]
    lists_columns = any(run.branch.trace.inspected for run in runs)
    for old, new in shift.renames.items():
        if is_noted or (lists_columns and _has_string(texts, new) and not _has_string(texts, old)):
            yield Origin(shift.key, old)
    for column in shift.added:
        name = column.name.lower()
        guessed = (ref for run in runs for ref in run.bound.notes.references if ref.is_guess)
        is_unbound = any(("unbound", name) in run.bound.notes.faults for run in runs)
        if is_unbound or any(reference.name.name.lower() == name for reference in guessed):
            yield Origin(shift.key, added_mark(name))


def _texts(world: World, model: Model, overlay: Overlay) -> list[str]:
    """The model's text, then that of its macros."""
    own = overlay.get(model.path) or world.inventory.text(model.path)
    texts = [own]
    for macro in world.inventory.macros.reached_from(own):
        edited = definitions(overlay[macro.file.path]) if macro.file.path in overlay else {}
        texts.append(edited.get(macro.name, macro.definition).source)
    return texts


def _has_string(texts: list[str], name: str) -> bool:
    pattern = re.compile(rf"""(["']alias["']\s*:\s*)?["']{re.escape(name)}["']""", re.IGNORECASE)
    return any(not found[1] for text in texts for found in pattern.finditer(text))
