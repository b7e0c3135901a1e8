"""A dataset with its incidents, which is what the life cycle's functions take and return."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cascade_action.model.incident import State
from cascade_action.model.record import Held, IncidentRecord, NetChange, Phase, Standing, TrackedDataset, Unsettled
from cascade_action.model.schema import Schema
from cascade_action.util.digest import digest


@dataclass(frozen=True)
class History:
    dataset: TrackedDataset
    records: tuple[IncidentRecord, ...] = ()  # the oldest first
    notes: tuple[tuple[str, str], ...] = ()  # new lines for the timelines, each with its incident's id

    def __getitem__(self, incident: str) -> IncidentRecord:
        return next(record for record in self.records if record.id == incident)

    @property
    def current(self) -> IncidentRecord | None:
        """The incident that new events fold into."""
        candidates = (record for record in reversed(self.records) if record.phase in (Phase.NEW, Phase.ACTIVE))
        return next((record for record in candidates if record.is_open), None)

    def before(self, record: IncidentRecord) -> Sequence[IncidentRecord]:
        return [other for other in self.records if other.opened < record.opened]

    def after(self, record: IncidentRecord) -> Sequence[IncidentRecord]:
        return [other for other in self.records if other.opened > record.opened]

    def new_record(self, time: int, before: Schema | None) -> IncidentRecord:
        """An incident that is not in the history yet. `before` is None if Cascade never saw the table's columns."""
        # Later than any other on the dataset, so that their order is known and their ids differ.
        urn, opened = self.dataset.urn, max([time, *(record.opened + 1 for record in self.records)])
        net = NetChange(schemas=() if before is None else (before,), last_event=time)
        return IncidentRecord(digest(urn, opened), urn, opened, opened, net=net)

    def put(self, record: IncidentRecord, note: str = "") -> "History":
        notes = (*self.notes, (record.id, note)) if note else self.notes
        return History(self.dataset, (*self.before(record), record, *self.after(record)), notes)

    def put_last(self, record: IncidentRecord, note: str) -> "History":
        """As `put`, but it counts as opened after all the others."""
        others = replace(self, records=(*self.before(record), *self.after(record)))
        opened = max([record.opened, *(other.opened + 1 for other in others.records)])
        return others.put(replace(record, opened=opened), note)

    def discard(self, record: IncidentRecord, reason: str) -> "History":
        """Forgets an incident that left no trace in the catalog, and cancels any other."""
        if record.published:
            return self.put(cancelled(record, reason))
        notes = (*self.notes, (record.id, f"it needs no incident: {reason}"))
        return History(self.dataset, (*self.before(record), *self.after(record)), notes)


def cancelled(record: IncidentRecord, reason: str) -> IncidentRecord:
    return replace(record, closed=Standing(State.CANCELLED, reason))


def unconfirmed(record: IncidentRecord) -> Unsettled:
    """The record's inbox, in the form that has it confirmed again."""
    match record.inbox:
        case Held(reason, schemas, removed):
            return Unsettled(None, schemas, removed, hold=reason)
        case None:
            return Unsettled(None, removed=record.net.is_gone)
    return record.inbox
