"""Reads the journal in the model's terms, and takes the writes that need no claim."""

import hashlib
import json
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from cascade_action.errors import CascadeError
from cascade_action.journal import shared_diffs, tables
from cascade_action.journal.cache import Cache
from cascade_action.journal.database import Database
from cascade_action.journal.formats import dump, load
from cascade_action.journal.requests import Requests
from cascade_action.journal.rows import OPEN_STATES, chunks, plain, with_due
from cascade_action.journal.transaction import Transaction
from cascade_action.journal.turnover import Turnover
from cascade_action.masking import mask_whole
from cascade_action.model.comment import CommentLog
from cascade_action.model.event import Event
from cascade_action.model.incident import Incident, Moment, State
from cascade_action.model.proposal import Outage, Proposal
from cascade_action.model.record import HumanDecision, IncidentRecord, RepoStatus, TrackedDataset
from cascade_action.model.urns import DBT

_EVENT_FIELDS = [field.name for field in fields(Event)]
_ASPECTS = ("aspect", "previous")
_DBT_NODES = f"urn:li:dataset:(urn:li:dataPlatform:{DBT},"


class Arrival(NamedTuple):
    id: int
    time: int
    event: Event


class Reject(NamedTuple):
    time: int
    origin: str
    reason: str
    text: str


class Journal:
    """Any process may append events and decisions. Only the holder of a claim uses `transaction`.

    That of a repository writes its proposals, that of its comments their log, and that of the incidents all else.
    """

    def __init__(self, state_dir: Path, url: str | None = None) -> None:
        self._database = Database(state_dir, url)
        self.cache, self.requests = Cache(self._database), Requests(self._database)
        self.turnover = Turnover(self._database)

    def close(self) -> None:
        self._database.close()

    def claim(self, wait: bool, repo: str | None = None) -> AbstractContextManager[bool]:
        return self._database.claim(wait, repo)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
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
        return self._span(*ends)

    def reject(self, reject: Reject) -> None:
        """Keeps input that cannot be read, once however often it is delivered."""
        # PostgreSQL stores neither zero bytes nor lone surrogates.
        text = mask_whole(reject.text).encode(errors="backslashreplace").replace(b"\0", b"\\x00")
        row = reject._asdict() | {"digest": hashlib.sha256(text).hexdigest(), "text": text.decode()}
        row |= {"origin": plain(reject.origin), "reason": plain(reject.reason)}
        self._write(self._database.upsert(tables.rejects), row)

    def rejects(self) -> list[Reject]:
        columns = (tables.rejects.c[name] for name in Reject._fields)
        return [Reject(*row) for row in self._rows(sa.select(*columns).order_by(tables.rejects.c.time))]

    def add_decision(self, *decisions: HumanDecision) -> None:
        """All of them or none."""
        with self._database.writing() as connection:
            connection.execute(tables.decisions.insert(), [{"body": dump(decision)} for decision in decisions])

    def decisions(self) -> dict[int, HumanDecision]:
        rows = self._rows(sa.select(tables.decisions).order_by(tables.decisions.c.id))
        return {row.id: load(HumanDecision, row.body) for row in rows}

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

    @contextmanager
    def forge_writes(self, account: str) -> Iterator[list[float]]:
        """The times of an account's last writes, to be changed in place. Other processes wait meanwhile."""
        table, row = tables.forge_writes, {"account": account, "body": "[]"}
        with self._database.writing() as connection:
            connection.execute(self._database.upsert(table, where="false"), row)  # which locks the row
            times = json.loads(connection.scalar(sa.select(table.c.body).where(table.c.account == account)) or "")
            yield times
            connection.execute(self._database.upsert(table), row | {"body": json.dumps(times)})

    # Incidents

    def incidents(self) -> list[Incident]:
        return [record.incident for record in self._records(sa.true())]

    def find(self, id_prefix: str) -> IncidentRecord:
        found = self._records(tables.records.c.id.startswith(id_prefix.lower(), autoescape=True)) if id_prefix else []
        if not found:
            raise CascadeError(f"no incident has the id {id_prefix!r}; `cascade status` lists them")
        if len(found) > 1:
            raise CascadeError(f"{id_prefix!r} fits several incidents: {', '.join(each.id for each in found[:10])}")
        return found[0]

    def timeline(self, incident: str) -> list[Moment]:
        query = sa.select(tables.timeline).where(tables.timeline.c.incident == incident).order_by(tables.timeline.c.id)
        return [Moment(row.time, row.text) for row in self._rows(query)]

    def records(self, incidents: Collection[str]) -> list[IncidentRecord]:
        """Without their statuses."""
        queries = (sa.select(tables.records.c.body).where(tables.records.c.id.in_(each)) for each in chunks(incidents))
        return [load(IncidentRecord, body) for query in queries for (body,) in self._rows(query)]

    def records_on(self, datasets: Collection[str]) -> list[IncidentRecord]:
        """Each dataset's incidents are in the order in which they were opened."""
        return [each for chunk in chunks(datasets) for each in self._records(tables.records.c.dataset.in_(chunk))]

    def open_among(self, incidents: Collection[str]) -> set[str]:
        columns = tables.records.c
        is_open = sa.select(columns.id).where(columns.state.in_(OPEN_STATES))
        return {row.id for chunk in chunks(incidents) for row in self._rows(is_open.where(columns.id.in_(chunk)))}

    def datasets_of(self, incidents: Collection[str]) -> list[str]:
        return [urn for chunk in chunks(incidents) for urn in self._datasets(tables.records.c.id.in_(chunk))]

    def datasets_in(self, *states: State, since: int = 0) -> list[str]:
        """Those with an incident that is in one of these states, and was last updated after this time."""
        columns = tables.records.c
        return self._datasets(columns.state.in_([state.value for state in states]) & (columns.updated >= since))

    def datasets_at_work(self) -> list[str]:
        """Those with an incident that has settled once and is open, or that is to be looked at again."""
        columns = tables.records.c
        under_way = columns.state.in_(OPEN_STATES) & (columns.state != State.SETTLING.value)
        return self._datasets(under_way | columns.due.is_not(None))

    def quiet_datasets(self, since: int, limit: int) -> list[str]:
        """Those with an unsettled incident that has had no event after this time."""
        return self._datasets(tables.records.c.heard <= since, limit)

    def unsettled_span(self) -> tuple[int, int] | None:
        """The earliest and the latest time at which an unsettled incident had its newest event."""
        heard = tables.records.c.heard
        return self._span(sa.select(sa.func.min(heard)), sa.select(sa.func.max(heard)))

    def first_due(self) -> int | None:
        due: int | None = self._rows(sa.select(sa.func.min(tables.records.c.due)))[0][0]
        return due

    def counts(self) -> dict[State, int]:
        rows = self._rows(sa.select(tables.records.c.state, sa.func.count()).group_by(tables.records.c.state))
        return dict.fromkeys(State, 0) | {State(state): count for state, count in rows}

    def waiting_since(self) -> int | None:
        """The age of the oldest work that waits for Cascade rather than for a person."""
        columns = tables.records.c
        waiting = columns.state.in_([State.SETTLING.value, State.BLOCKED.value])
        is_quiet_node = columns.dataset.startswith(_DBT_NODES) & columns.heard.is_(None)
        for_its_table = is_quiet_node & (columns.state == State.SETTLING.value)  # whose ingestion may be a day away
        (oldest,) = self._rows(sa.select(sa.func.min(columns.updated)).where(waiting & ~for_its_table))[0]
        return min((time for time in (oldest, *(self.arrival_span() or ())) if time is not None), default=None)

    # Datasets and repositories

    def tracked(self, urns: Collection[str]) -> dict[str, TrackedDataset]:
        queries = (sa.select(tables.datasets).where(tables.datasets.c.urn.in_(chunk)) for chunk in chunks(urns))
        return {row.urn: load(TrackedDataset, row.body) for query in queries for row in self._rows(query)}

    def tracked_urns(self) -> list[str]:
        return [urn for (urn,) in self._rows(sa.select(tables.datasets.c.urn).order_by(tables.datasets.c.urn))]

    def proposals(self, dry_run: bool, repo: str | None = None) -> list[Proposal]:
        """Those that are not finished, in one repository or in all."""
        columns = tables.proposals.c
        query = sa.select(columns.body).where(columns.rehearsal == dry_run, ~columns.finished).order_by(columns.branch)
        query = query if repo is None else query.where(columns.repo == repo)
        return [load(Proposal, body) for (body,) in self._rows(query)]

    def branches_used(self, repo: str, dry_run: bool) -> set[str]:
        columns = tables.proposals.c
        query = sa.select(columns.branch).where(columns.repo == repo, columns.rehearsal == dry_run)
        return {branch for (branch,) in self._rows(query)}

    def comment_log(self, repo: str) -> CommentLog | None:
        rows = self._rows(sa.select(tables.comments.c.body).where(tables.comments.c.repo == repo))
        return load(CommentLog, rows[0].body) if rows else None

    def outages(self) -> dict[str, Outage]:
        return {row.repo: load(Outage, row.body) for row in self._rows(sa.select(tables.outages))}

    def _records(self, condition: sa.ColumnElement[bool]) -> list[IncidentRecord]:
        """Records and statuses come from one statement, so that they agree while another process writes."""
        records, statuses = tables.records.c, tables.statuses.c
        own = sa.select(records.id, sa.literal(-1).label("position"), records.body, records.due).where(condition)
        parts = sa.select(records.id, statuses.position, statuses.body, records.due).where(
            statuses.incident == records.id, condition
        )
        bodies: dict[tuple[str, int | None], list[str]] = {}
        for row in sorted(self._rows(sa.union_all(own, parts)), key=lambda row: row.position):
            bodies.setdefault((row.id, row.due), []).append(row.body)
        # Most statuses say that a repository is clean, in the same words for many incidents.
        loaded = {body: load(RepoStatus, body) for body in {each for _, *repos in bodies.values() for each in repos}}
        diffs = self._diffs(shared_diffs.references(loaded.values()))
        whole = {body: shared_diffs.with_diffs(status, diffs) for body, status in loaded.items()}
        found = (
            replace(with_due(load(IncidentRecord, body), due), repos=tuple(whole[each] for each in repos))
            for (_, due), (body, *repos) in bodies.items()
        )
        return sorted(found, key=lambda record: (record.opened, record.dataset, record.id))

    def _diffs(self, digests: Collection[str]) -> dict[str, str]:
        queries = (sa.select(tables.diffs).where(tables.diffs.c.digest.in_(chunk)) for chunk in chunks(digests))
        return {row.digest: row.body.decode() for query in queries for row in self._rows(query)}

    def _datasets(self, condition: sa.ColumnElement[bool], limit: int | None = None) -> list[str]:
        columns = tables.records.c
        query = sa.select(columns.dataset).where(condition).order_by(columns.opened, columns.dataset).limit(limit)
        return [urn for (urn,) in self._rows(query)]

    def _span(self, *ends: sa.Select[Any]) -> tuple[int, int] | None:
        """One subquery for each end, so that each is answered from its index."""
        first, last = self._rows(sa.select(*(end.scalar_subquery() for end in ends)))[0]
        return None if first is None else (first, last)

    def _fact(self, name: str) -> int | None:
        rows = self._rows(sa.select(tables.facts.c.value).where(tables.facts.c.name == name))
        return rows[0].value if rows else None

    def _rows(self, query: sa.Executable) -> Sequence[Any]:
        with self._database.reading() as connection:
            return connection.execute(query).all()

    def _write(self, statement: sa.Executable, row: dict[str, Any]) -> None:
        with self._database.writing() as connection:
            connection.execute(statement, row)


def _deflated(text: str | None) -> bytes | None:
    return None if text is None else zlib.compress(text.encode(), level=1)


def _event(row: dict[str, Any]) -> Event:
    row |= {name: zlib.decompress(row[name]).decode() for name in _ASPECTS if row[name] is not None}
    return Event(**{name: row[name] for name in _EVENT_FIELDS})
