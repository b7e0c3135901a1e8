"""Results that can be made again. Any process may write one at any time, and losing one only costs work."""

import time
from typing import TypeVar

import sqlalchemy as sa

from cascade_action.journal import tables
from cascade_action.journal.database import Database
from cascade_action.journal.packing import pack, unpack

Value = TypeVar("Value")

_COLUMNS = tables.cache.c


class Cache:
    """A `group`, such as one repository's repairs, holds a bounded number of values by their keys."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, kind: type[Value], group: str, key: str) -> Value | None:
        """The key must tell the release, which alone can read what it wrote."""
        with self._database.reading() as connection:
            body = connection.scalar(sa.select(_COLUMNS.body).where(_COLUMNS.name == group, _COLUMNS.digest == key))
        return None if body is None else unpack(kind, body)

    def put(self, group: str, key: str, value: object, keep: int = 1) -> None:
        """Forgets all of the group but the last `keep` that were put."""
        row = {"name": group, "digest": key, "stored": time.time_ns(), "body": pack(value)}
        others = (_COLUMNS.name == group) & (_COLUMNS.digest != key)
        kept = sa.select(_COLUMNS.digest).where(others).order_by(_COLUMNS.stored.desc()).limit(keep - 1)
        with self._database.writing() as connection:
            connection.execute(self._database.upsert(tables.cache), row)
            connection.execute(tables.cache.delete().where(others, _COLUMNS.digest.not_in(kept)))

    def forget(self, group: str) -> bool:
        """Returns whether it held anything."""
        with self._database.writing() as connection:
            return connection.execute(tables.cache.delete().where(_COLUMNS.name == group)).rowcount > 0

    def clear(self, but: str) -> None:
        """Forgets every group whose name does not start with `but`."""
        with self._database.writing() as connection:
            connection.execute(tables.cache.delete().where(~_COLUMNS.name.startswith(but, autoescape=True)))
