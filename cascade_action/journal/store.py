"""Reads and writes the journal in the model's terms."""

import hashlib
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import sqlalchemy as sa
from pydantic import TypeAdapter

from cascade_action.errors import CascadeError
from cascade_action.journal import tables
from cascade_action.journal.database import Database
from cascade_action.model.case import Case, Instruction, Outage, Proposal, Tracked
from cascade_action.model.event import Event
from cascade_action.model.incident import Incident, Moment, State

Value = TypeVar("Value")

_OPEN_STATES = [state.value for state in State if state.open]
_EVENT_FIELDS = [field.name for field in fields(Event)]
_ASPECTS = ("aspect", "previous")
_KEYS_PER_QUERY = 500
_REJECTS_KEPT = 1000


class Arrival(NamedTuple):
    id: int
    time: int
    event: Event


class Reject(NamedTuple):
    time: int
    origin: str
    reason: str
    text: str


class Agenda(NamedTuple):
    """The times that decide whether a pass has anything to do."""

    first_heard: int | None
    last_heard: int | None
    first_due: int | None


class Journal:
    """Any process may append events and instructions. Only the holder of the claim uses `transaction`."""

    def __init__(self, state_dir: Path, url: str | None = None) -> None:
        self._database = Database(state_dir, url)

    def close(self) -> None:
        self._database.close()

    def claim(self, wait: bool) -> AbstractContextManager[bool]:
        return self._database.claim(wait)

    @contextmanager
    def transaction(self) -> Iterator["Transaction"]:
        self._database.confirm_claim()
        with self._database.writing() as connection:
            yield Transaction(self._database, connection)

    # The inbox

    def append(self, event: Event, arrived: int) -> None:
        row = {name: getattr(event, name) for name in _EVENT_FIELDS}
        self._database.append_event(row | {name: _deflated(row[name]) for name in _ASPECTS} | {"arrived": arrived})

    def arrivals(self, limit: int) -> list[Arrival]:
        rows = self._rows(sa.select(tables.events).order_by(tables.events.c.id).limit(limit))
        return [Arrival(row.id, row.arrived, _event(row._asdict())) for row in rows]

    def arrival_span(self) -> tuple[int, int] | None:
        """When the oldest and the newest of the waiting events arrived."""
        columns = tables.events.c
        ends = (sa.select(columns.arrived).order_by(order).limit(1) for order in (columns.id, columns.id.desc()))
        oldest, newest = self._rows(sa.select(*(end.scalar_subquery() for end in ends)))[0]
        return None if oldest is None else (oldest, newest)

    def reject(self, reject: Reject) -> None:
        """Keeps input that cannot be read, once however often it is delivered."""
        # PostgreSQL stores neither zero bytes nor lone surrogates.
        text = reject.text.encode(errors="backslashreplace").replace(b"\0", b"\\x00")
        row = reject._asdict() | {"digest": hashlib.sha256(text).hexdigest(), "text": text.decode()}
        self._write(self._database.upsert(tables.rejects), row)

    def rejects(self) -> list[Reject]:
        columns = (tables.rejects.c[name] for name in Reject._fields)
        return [Reject(*row) for row in self._rows(sa.select(*columns).order_by(tables.rejects.c.time))]

    def instruct(self, instruction: Instruction) -> None:
        self._write(tables.instructions.insert(), {"body": _dump(instruction)})

    def instructions(self) -> dict[int, Instruction]:
        rows = self._rows(sa.select(tables.instructions).order_by(tables.instructions.c.id))
        return {row.id: _load(Instruction, row.body) for row in rows}

    # Facts about the daemon

    def first_start(self, now: int) -> int:
        self._write(
            sa.text("insert into cascade_facts values ('first_start', :now) on conflict do nothing"), {"now": now}
        )
        return self._fact("first_start") or now

    def beat(self, now: int) -> None:
        self._write(self._database.upsert(tables.facts), {"name": "heartbeat", "value": now})

    def heartbeat(self) -> int | None:
        """When a daemon last showed that it is alive."""
        return self._fact("heartbeat")

    # Incidents

    def incidents(self) -> list[Incident]:
        return [case.incident for case in self._cases(sa.true())]

    def find(self, id_prefix: str) -> Incident:
        found = self._cases(tables.cases.c.id.startswith(id_prefix.lower(), autoescape=True)) if id_prefix else []
        if not found:
            raise CascadeError(f"no incident has the id {id_prefix!r}; `cascade status` lists them")
        if len(found) > 1:
            raise CascadeError(f"{id_prefix!r} fits several incidents: {', '.join(case.id for case in found[:10])}")
        return found[0].incident

    def timeline(self, incident: str) -> list[Moment]:
        query = sa.select(tables.timeline).where(tables.timeline.c.incident == incident).order_by(tables.timeline.c.id)
        return [Moment(row.time, row.text) for row in self._rows(query)]

    def cases(self, ids: Collection[str]) -> list[Case]:
        return [case for chunk in _chunks(ids) for case in self._cases(tables.cases.c.id.in_(chunk))]

    def cases_on(self, datasets: Collection[str]) -> list[Case]:
        """Each dataset's cases are in the order in which they were opened."""
        return [case for chunk in _chunks(datasets) for case in self._cases(tables.cases.c.dataset.in_(chunk))]

    def cases_in(self, state: State) -> list[Case]:
        return self._cases(tables.cases.c.state == state.value)

    def cases_at_work(self, due_by: int | None) -> list[Case]:
        """Those that are open and have settled once, and closed ones that are due for another look, or ever will be."""
        columns = tables.cases.c
        under_way = columns.state.in_(_OPEN_STATES) & (columns.state != State.SETTLING.value)
        return self._cases(under_way | (columns.due.is_not(None) if due_by is None else columns.due <= due_by))

    def quiet_cases(self, heard_by: int, limit: int) -> list[Case]:
        return self._cases(tables.cases.c.heard <= heard_by, limit)

    def agenda(self) -> Agenda:
        columns = tables.cases.c
        times = (sa.func.min(columns.heard), sa.func.max(columns.heard), sa.func.min(columns.due))
        # One subquery each, so that each is answered from its index.
        return Agenda(*self._rows(sa.select(*(sa.select(time).scalar_subquery() for time in times)))[0])

    def counts(self) -> dict[State, int]:
        rows = self._rows(sa.select(tables.cases.c.state, sa.func.count()).group_by(tables.cases.c.state))
        return dict.fromkeys(State, 0) | {State(state): count for state, count in rows}

    def waiting_since(self) -> int | None:
        """The age of the oldest work that waits for Cascade rather than for a person."""
        columns = tables.cases.c
        waiting = columns.state.in_([State.SETTLING.value, State.BLOCKED.value])
        (oldest_case,) = self._rows(sa.select(sa.func.min(columns.updated)).where(waiting))[0]
        return min((time for time in (oldest_case, *(self.arrival_span() or ())) if time is not None), default=None)

    # Datasets and repositories

    def tracked(self, urns: Collection[str]) -> dict[str, Tracked]:
        queries = (sa.select(tables.datasets).where(tables.datasets.c.urn.in_(chunk)) for chunk in _chunks(urns))
        return {row.urn: _load(Tracked, row.body) for query in queries for row in self._rows(query)}

    def tracked_urns(self) -> list[str]:
        return [urn for (urn,) in self._rows(sa.select(tables.datasets.c.urn).order_by(tables.datasets.c.urn))]

    def proposals(self, rehearsal: bool) -> list[Proposal]:
        """Those that are not finished."""
        columns = tables.proposals.c
        query = (
            sa.select(columns.body).where(columns.rehearsal == rehearsal, ~columns.finished).order_by(columns.branch)
        )
        return [_load(Proposal, body) for (body,) in self._rows(query)]

    def branches_used(self, repo: str, rehearsal: bool) -> set[str]:
        columns = tables.proposals.c
        query = sa.select(columns.branch).where(columns.repo == repo, columns.rehearsal == rehearsal)
        return {branch for (branch,) in self._rows(query)}

    def outages(self) -> dict[str, Outage]:
        return {row.repo: _load(Outage, row.body) for row in self._rows(sa.select(tables.outages))}

    def _cases(self, condition: sa.ColumnElement[bool], limit: int | None = None) -> list[Case]:
        columns = tables.cases.c
        query = sa.select(columns.body).where(condition).order_by(columns.opened, columns.dataset, columns.id)
        return [_load(Case, body) for (body,) in self._rows(query.limit(limit))]

    def _fact(self, name: str) -> int | None:
        rows = self._rows(sa.select(tables.facts.c.value).where(tables.facts.c.name == name))
        return rows[0].value if rows else None

    def _rows(self, query: sa.Executable) -> Sequence[Any]:
        with self._database.reading() as connection:
            return connection.execute(query).all()

    def _write(self, statement: sa.Executable, row: dict[str, Any]) -> None:
        with self._database.writing() as connection:
            connection.execute(statement, row)


class Transaction:
    """Writes that stand or fall together."""

    def __init__(self, database: Database, connection: sa.Connection) -> None:
        self._database = database
        self._connection = connection

    def save_cases(self, cases: Iterable[Case]) -> None:
        self._upsert(tables.cases, [_case_row(case) for case in cases])

    def save_tracked(self, datasets: Iterable[Tracked]) -> None:
        self._upsert(tables.datasets, [{"urn": dataset.urn, "body": _dump(dataset)} for dataset in datasets])

    def save_proposal(self, proposal: Proposal) -> None:
        row = {name: getattr(proposal, name) for name in ("repo", "branch", "rehearsal", "finished")}
        first_incident = next(iter(proposal.incidents), "")
        self._upsert(tables.proposals, [row | {"first_incident": first_incident, "body": _dump(proposal)}])

    def save_outage(self, outage: Outage) -> None:
        self._upsert(tables.outages, [{"repo": outage.repo, "body": _dump(outage)}])

    def note(self, moments: Sequence[tuple[str, Moment]]) -> None:
        if moments:
            rows = [{"incident": incident, "time": moment.time, "text": moment.text} for incident, moment in moments]
            self._connection.execute(tables.timeline.insert(), rows)

    def end_outage(self, repo: str) -> None:
        self._delete(tables.outages.c.repo, [repo])

    def forget_arrivals(self, ids: Collection[int]) -> None:
        self._delete(tables.events.c.id, ids)

    def forget_instructions(self, ids: Collection[int]) -> None:
        self._delete(tables.instructions.c.id, ids)

    def forget_cases(self, ids: Collection[str]) -> None:
        self._delete(tables.cases.c.id, ids)
        self._delete(tables.timeline.c.incident, ids)

    def prune(self, closed_before: int) -> None:
        """Forgets old closed incidents with their branches. Their passports stay in the catalog."""
        cases, proposals, rejects = tables.cases.c, tables.proposals.c, tables.rejects.c
        closed = cases.state.not_in(_OPEN_STATES) & cases.due.is_(None) & (cases.updated < closed_before)
        self.forget_cases(self._connection.scalars(sa.select(cases.id).where(closed)).all())
        orphaned = proposals.finished & proposals.first_incident.not_in(sa.select(cases.id))
        self._connection.execute(tables.proposals.delete().where(orphaned))
        newest = sa.select(rejects.digest).order_by(rejects.time.desc()).limit(_REJECTS_KEPT)
        self._connection.execute(tables.rejects.delete().where(rejects.digest.not_in(newest)))

    def _upsert(self, table: sa.Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._connection.execute(self._database.upsert(table), rows)

    def _delete(self, key: Any, values: Collection[Any]) -> None:
        for chunk in _chunks(values):
            self._connection.execute(key.table.delete().where(key.in_(chunk)))


def _deflated(text: str | None) -> bytes | None:
    return None if text is None else zlib.compress(text.encode(), level=1)


def _event(row: dict[str, Any]) -> Event:
    row |= {name: zlib.decompress(row[name]).decode() for name in _ASPECTS if row[name] is not None}
    return Event(**{name: row[name] for name in _EVENT_FIELDS})


def _case_row(case: Case) -> dict[str, Any]:
    incident = case.incident
    return {
        "id": incident.id,
        "dataset": incident.dataset,
        "state": incident.state.value,
        "opened": incident.opened,
        "updated": incident.updated,
        "heard": case.heard,
        "due": case.due,
        "body": _dump(case),
    }


def _chunks(values: Collection[Value]) -> Iterator[list[Value]]:
    listed = list(values)
    return (listed[start : start + _KEYS_PER_QUERY] for start in range(0, len(listed), _KEYS_PER_QUERY))


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _dump(value: Any) -> str:
    return _adapter(value.__class__).dump_json(value).decode()


def _load(kind: type[Value], body: str) -> Value:
    value: Value = _adapter(cast(Any, kind)).validate_json(body)
    return value
