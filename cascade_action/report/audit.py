"""Compares the passport in the catalog with its own seal and with the journal."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from cascade_action.config.settings import Config, Mode
from cascade_action.errors import CascadeError
from cascade_action.model.incident import Incident, State
from cascade_action.model.passport import StoredPassport
from cascade_action.report.document import passport
from cascade_action.report.seal import seal_holds


class Seal(StrEnum):
    INTACT = "intact"
    DIFFERENT = "different"  # whole, but not what the journal says now
    ALTERED = "altered"
    MISSING = "missing"
    NOT_WRITTEN = "not_written"
    DRY_RUN = "dry_run"
    UNREADABLE = "unreadable"


_FINDINGS = {
    Seal.INTACT: "The seal holds, and the passport in the catalog agrees with the journal.",
    Seal.DIFFERENT: (
        "The seal holds, but the journal would write this passport differently now: an update is due, "
        "another release or configuration wrote it, or someone edited it."
    ),
    Seal.ALTERED: "The passport in the catalog was altered after Cascade wrote it: its text does not match its seal.",
    Seal.MISSING: "The passport is missing from the catalog.",
    Seal.NOT_WRITTEN: "Cascade has written no passport for this incident.",
    Seal.DRY_RUN: "This is a dry run, so no passport was written to the catalog.",
}


@dataclass(frozen=True)
class Audit:
    seal: Seal
    finding: str  # in words
    stored: StoredPassport | None = None

    @property
    def alarming(self) -> bool:
        return self.seal in (Seal.DIFFERENT, Seal.ALTERED, Seal.MISSING, Seal.UNREADABLE)


def audit(incident: Incident, read: Callable[[], StoredPassport | None], config: Config) -> Audit:
    try:
        stored = read()
    except CascadeError as error:
        return Audit(Seal.UNREADABLE, f"The seal was not checked, because the catalog cannot be read: {error}")
    if stored is None and (config.mode is Mode.DRY_RUN or incident.state is State.PLANNED):
        seal = Seal.DRY_RUN
    elif stored is None:
        seal = Seal.MISSING if incident.writeback else Seal.NOT_WRITTEN
    elif not seal_holds(stored.text, stored.seal):
        seal = Seal.ALTERED
    else:
        due = passport(incident, config.catalog_url, config.repos)
        agrees = (stored.seal, stored.title, stored.state) == (due.seal, due.title, due.state)
        seal = Seal.INTACT if agrees else Seal.DIFFERENT
    return Audit(seal, _FINDINGS[seal], stored)
