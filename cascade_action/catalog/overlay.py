"""What events and Cascade's writes have laid over a metadata file, kept in SQLite."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random

from cascade_action.catalog.edges import column_edges_of, edges_of
from cascade_action.catalog.names import Listing
from cascade_action.catalog.protocol import Edge
from cascade_action.errors import CascadeError, Refused, Unavailable
from cascade_action.model.event import Event
from cascade_action.model.schema import Json

FORMAT = 1

_BUSY_SECONDS = 30
_TABLES = (
    """create table if not exists aspects (
        urn text not null,
        name text not null,
        live integer not null default 1,     -- false once the file has taken the aspect back
        base text,                           -- digest of the file's value beneath; null if it could not be read
        written integer not null default 0,  -- whether Cascade ever wrote it
        event_time integer,                  -- of the newest event applied
        event_digest text,
        value text,                          -- null for a deleted aspect
        primary key (urn, name)
    )""",
    """create table if not exists edges (
        urn text not null, name text not null,  -- the aspect that holds the edge
        source text not null, relationship text not null, destination text not null
    )""",
    "create index if not exists edges_by_aspect on edges (urn, name)",
    "create index if not exists edges_by_destination on edges (destination)",
)
_AMONG = "in (select value from json_each(?))"


class AspectKey(NamedTuple):
    urn: str
    name: str


class EventStamp(NamedTuple):
    """Identifies the newest event applied to an aspect."""

    time: int
    digest: str  # of the event's text; empty for a deletion

    @classmethod
    def of(cls, event: Event) -> "EventStamp":
        if event.change_type == "DELETE":
            return cls(event.time, "")
        return cls(event.time, hashlib.sha256((event.aspect or "").encode(errors="replace")).hexdigest())

    @property
    def is_deletion(self) -> bool:
        return not self.digest


class Overlay:
    """The SQLite file. Processes may share it, but threads must take turns. Call it only inside a `transaction`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._listing, self._listed_rows = Listing(), 0

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[None]:
        try:
            connection = self._connected()
            with connection:
                connection.execute("begin immediate" if writing else "begin")
                yield
        except OSError as error:
            raise Unavailable(f"state_dir: cannot create {self.path.parent}: {error.strerror}") from None
        except UnicodeEncodeError:  # values are stored as ASCII, so only a name can cause this
            raise Refused("a URN or a field path holds half of a surrogate pair, which is not text") from None
        except sqlite3.Error as error:
            raise Unavailable(f"cannot use {self.path}: {error}") from None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None
        self._listing, self._listed_rows = Listing(), 0

    def values(self, urns: Collection[str], names: Collection[str]) -> dict[str, dict[str, Json | None]]:
        """By URN and name, with None for a deleted aspect."""
        # The plus keeps SQLite from looking up every name of every URN, when most URNs have no row at all.
        query = f"select urn, name, value from aspects where live and urn {_AMONG} and +name {_AMONG}"
        found: dict[str, dict[str, Json | None]] = {}
        for urn, name, value in self._run(query, json.dumps(list(urns)), json.dumps(list(names))):
            found.setdefault(urn, {})[name] = value and json.loads(value)
        return found

    def presence(self, urns: Collection[str]) -> dict[AspectKey, bool]:
        """Each overlaid aspect of these entities, and whether it has a value or is deleted."""
        query = f"select urn, name, value is not null from aspects where live and urn {_AMONG}"
        return {AspectKey(urn, name): bool(there) for urn, name, there in self._run(query, json.dumps(list(urns)))}

    def listing(self) -> Listing:
        """Every entity that was ever overlaid. No row is deleted, so only those since the last call are read."""
        rows = self._run("select rowid, urn from aspects where rowid > ? order by rowid", self._listed_rows).fetchall()
        if rows:
            self._listing.add({urn for _, urn in rows})
            self._listed_rows = rows[-1][0]
        return self._listing

    def incoming(self, urns: Collection[str]) -> list[Edge]:
        query = f"select source, relationship, destination from edges where destination {_AMONG}"
        return [Edge(*row) for row in self._run(query, json.dumps(list(urns)))]

    def written(self) -> list[AspectKey]:
        return [AspectKey(*row) for row in self._run("select urn, name from aspects where written order by urn, name")]

    def bases(self) -> dict[AspectKey, str | None]:
        rows = self._run("select urn, name, base from aspects where live")
        return {AspectKey(urn, name): base for urn, name, base in rows}

    def last_event(self, key: AspectKey) -> EventStamp | None:
        query = "select event_time, event_digest from aspects where urn = ? and name = ? and event_time is not null"
        row = self._run(query, *key).fetchone()
        return EventStamp(*row) if row else None

    def put(self, key: AspectKey, value: Json | None, base: str | None) -> None:
        statement = """insert into aspects (urn, name, base, value) values (?, ?, ?, ?)
            on conflict (urn, name) do update set live = 1, base = excluded.base, value = excluded.value"""
        self._run(statement, *key, base, None if value is None else json.dumps(value))
        self._run("delete from edges where urn = ? and name = ?", *key)
        for edge in (*edges_of(*key, value or {}), *column_edges_of(*key, value or {})):
            self._run("insert into edges values (?, ?, ?, ?, ?)", *key, *edge)

    def note_written(self, key: AspectKey) -> None:
        self._run("update aspects set written = 1 where urn = ? and name = ?", *key)

    def note_event(self, key: AspectKey, event: EventStamp) -> None:
        self._run("update aspects set event_time = ?, event_digest = ? where urn = ? and name = ?", *event, *key)

    def note_base(self, key: AspectKey, base: str) -> None:
        self._run("update aspects set base = ? where urn = ? and name = ?", base, *key)

    def withdraw(self, key: AspectKey) -> None:
        """Lets the file's value show again. The event's stamp stays, so that a redelivered event does not undo this."""
        self._run("update aspects set live = 0, value = null where urn = ? and name = ?", *key)
        self._run("delete from edges where urn = ? and name = ?", *key)

    def _run(self, statement: str, *parameters: Any) -> sqlite3.Cursor:
        return self._connected().execute(statement, parameters)

    def _connected(self) -> sqlite3.Connection:
        if not self._connection:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            connection = sqlite3.connect(self.path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            try:
                self._prepare(connection)
            except BaseException:
                connection.close()
                raise
            self._connection = connection
        return self._connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        (found,) = connection.execute("pragma user_version").fetchone()
        if found > FORMAT:
            raise CascadeError(f"{self.path} was written by a newer Cascade (format {found}); upgrade to read it")
        connection.execute("pragma synchronous = normal")  # survives a kill without a disk flush for each event
        if found < FORMAT:
            _use_write_ahead_log(connection)
            with connection:
                for statement in ("begin immediate", *_TABLES, f"pragma user_version = {FORMAT}"):
                    connection.execute(statement)


@retry(
    retry=retry_if_exception_type(sqlite3.OperationalError),
    stop=stop_after_attempt(20),
    wait=wait_random(0, 0.1),
    reraise=True,
)
def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """Retried, because SQLite does not wait for the lock here when two processes create the file at once."""
    connection.execute("pragma journal_mode = wal")
