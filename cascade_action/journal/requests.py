"""Where the worker for incidents and those for repositories meet: one request for each repository, and its response."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields

import sqlalchemy as sa

from cascade_action.journal import tables
from cascade_action.journal.database import Database

_COLUMNS = tables.requests.c


@dataclass(frozen=True)
class RequestState:
    repo: str
    id: str
    kind: str
    version: str  # of the release and the settings that made it, which alone may serve it
    process: str  # the only one that may serve it; empty if any may
    time: int  # when it was posted
    started: bool = False
    answered: bool = False


class Requests:
    def __init__(self, database: Database) -> None:
        self._database = database

    def states(self) -> dict[str, RequestState]:
        query = sa.select(*(_COLUMNS[field.name] for field in fields(RequestState))).order_by(_COLUMNS.time)
        with self._database.reading() as connection:
            return {row.repo: RequestState(*row) for row in connection.execute(query)}

    def post(self, bodies: Mapping[RequestState, bytes]) -> None:
        """Each takes the place of its repository's last request, unless that is running."""
        is_free = f"not {tables.requests.name}.started or {tables.requests.name}.answered"
        rows = [asdict(state) | {"body": body} for state, body in bodies.items()]
        with self._database.writing() as connection:
            connection.execute(self._database.upsert(tables.requests, where=is_free), rows)

    def start(self, request: str) -> bytes | None:
        """The request's body; None if it has been started or replaced. For the holder of its repository's claim."""
        start = tables.requests.update().where(_COLUMNS.id == request, ~_COLUMNS.started).values(started=True)
        with self._database.writing() as connection:
            if not connection.execute(start).rowcount:
                return None
            return bytes(connection.execute(sa.select(_COLUMNS.body).where(_COLUMNS.id == request)).scalar_one())

    def respond(self, request: str, body: bytes) -> None:
        self._database.confirm_claim()
        with self._database.writing() as connection:
            connection.execute(tables.requests.update().where(_COLUMNS.id == request).values(answered=True, body=body))

    def end(self, state: RequestState, body: bytes) -> None:
        """Responds in a worker's place, unless one has started or answered the request since `state` was read."""
        is_same = (_COLUMNS.id == state.id) & (_COLUMNS.started == state.started) & ~_COLUMNS.answered
        with self._database.writing() as connection:
            connection.execute(tables.requests.update().where(is_same).values(started=True, answered=True, body=body))

    def responses(self, requests: Collection[str]) -> dict[str, bytes]:
        """By repository. They stay until `Transaction.forget_responses`, so that a crash loses none."""
        query = sa.select(_COLUMNS.repo, _COLUMNS.body).where(_COLUMNS.id.in_(requests), _COLUMNS.answered)
        with self._database.reading() as connection:
            return {row.repo: row.body for row in connection.execute(query)}
