"""What a model meant before the change. This is what any patch of it has to mean afterwards.

A model that was already mended, wholly or in part, is read against the names that it was written for.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from cascade_action.repair.analysis.matching import Fit
from cascade_action.repair.analysis.project_binder import BEFORE, BoundBranch, ProjectBinder, Side
from cascade_action.repair.dbt.project.inventory import Overlay
from cascade_action.repair.dbt.project.macros import definitions
from cascade_action.repair.dbt.project.models import Model
from cascade_action.sql.binding.values import Entry, Field, Origin, reads_of
from cascade_action.sql.limits import CannotTell
from cascade_action.sql.names import UNKNOWN_VALUE, Name
from cascade_action.sql.schema_diff import SchemaDiff, added_mark


@dataclass(frozen=True)
class Baseline:
    model: Model
    side: Side
    runs: list[BoundBranch]
    diffs: dict[str, SchemaDiff]  # of the tables that it reads, by key
    unsure: list[SchemaDiff]  # those of them whose table it names in a way that fits others too

    def new_name(self, origin: Origin | None) -> str | None:
        diff = self.diffs.get(origin.table) if origin else None
        return diff.renames.get(origin.column) if diff and origin else None

    @property
    def has_duplicate_columns(self) -> bool:
        return any(diff.twins for diff in self.diffs.values())

    @cached_property
    def dropped(self) -> frozenset[Origin]:
        return frozenset(Origin(key, column) for key, diff in self.diffs.items() for column in diff.drops)

    def only_carries_dropped(self, entry: Entry) -> bool:
        return isinstance(entry, Field) and bool(entry.value.carries) and entry.value.carries <= self.dropped

    @property
    def words(self) -> frozenset[str]:
        return frozenset().union(*(diff.words for diff in self.diffs.values()))

    @property
    def causes(self) -> tuple[str, ...]:
        """Of the changes that it uses, or else of all the changed tables that it reads."""
        used = {touch.origin.table for run in self.runs for touch in run.bound.notes.touches}
        used |= {o.table for run in self.runs for each in run.bound.statements for o in reads_of(each.result.entries)}
        diffs = [diff for key, diff in self.diffs.items() if key in used] or self.diffs.values()
        return tuple(dict.fromkeys(cause for diff in diffs for cause in diff.causes))


def baseline_of(binder: ProjectBinder, model: Model, overlay: Overlay | None = None) -> Baseline:
    runs = binder.runs(model, BEFORE, overlay)
    found = binder.diffs_read_by(runs)
    if not found and any(UNKNOWN_VALUE in table.name.table for run in runs for table in run.tables.values()):
        raise CannotTell("it takes a table's name from a query or from a var that has no value here")
    diffs = {key: diff for key, (diff, _) in found.items()}
    adopted = {origin for run in runs for origin in run.bound.notes.fallbacks}
    for diff in diffs.values():
        adopted.update(_adopted_by_name(diff, runs, _texts(binder, model, overlay or {}) if diff.renames else []))
        if diff.reuses_names and any(origin.table == diff.key for origin in adopted):
            adopted.update(Origin(diff.key, column) for column in diff.renames)
    side = Side(frozenset(adopted))
    unsure = [diff for diff, fit in found.values() if fit is Fit.MAYBE]
    return Baseline(model, side, binder.runs(model, side, overlay) if adopted else runs, diffs, unsure)


def note_of(diff: SchemaDiff) -> str:
    """The comment that says which side of a swap a file is written for. The names alone cannot."""
    renames = ", ".join(f"{old} to {new}" for old, new in diff.renames.items())
    return " ".join(f"{note_start(diff)} {renames}.".replace("{", "").split())


def note_start(diff: SchemaDiff) -> str:
    return f"Written for {Name.of(diff.table).table} after it renamed"


def _adopted_by_name(diff: SchemaDiff, runs: list[BoundBranch], texts: list[str]) -> Iterator[Origin]:
    """The signs of adoption that binding does not show."""
    is_noted = diff.reuses_names and bool(texts) and note_of(diff) in texts[0]
    lists_columns = any(run.branch.trace.inspected for run in runs)
    for old, new in diff.renames.items():
        if is_noted or (lists_columns and _has_string(texts, new) and not _has_string(texts, old)):
            yield Origin(diff.key, old)
    for column in diff.added:
        name = column.name.lower()
        guessed = (ref for run in runs for ref in run.bound.notes.references if ref.is_guess)
        is_unbound = any(("unbound", name) in run.bound.notes.faults for run in runs)
        if is_unbound or any(reference.name.name.lower() == name for reference in guessed):
            yield Origin(diff.key, added_mark(name))


def _texts(binder: ProjectBinder, model: Model, overlay: Overlay) -> list[str]:
    """The model's text, then that of its macros."""
    own = overlay.get(model.path) or binder.inventory.text(model.path)
    texts = [own]
    for macro in binder.inventory.macros.reached_from(own):
        edited = definitions(overlay[macro.file.path]) if macro.file.path in overlay else {}
        texts.append(edited.get(macro.name, macro.definition).source)
    return texts


def _has_string(texts: list[str], name: str) -> bool:
    pattern = re.compile(rf"""(["']alias["']\s*:\s*)?["']{re.escape(name)}["']""", re.IGNORECASE)
    return any(not found[1] for text in texts for found in pattern.finditer(text))
