"""Appends events to a SQLite journal at the pace of the Kafka source."""

import sqlite3
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from cascade_action.errors import JournalDown

_FLUSH_SECONDS = 0.05


class Appender:
    """Each row is committed before `append` returns, so it survives the process.

    Waiting for the disk takes longer than all else, so the rows of a burst share one flush in each 50 ms. The worker's
    next commit flushes the last of them. SQLAlchemy is left out because it would double the remaining cost.
    """

    def __init__(self, path: Path, table: sa.Table) -> None:
        names = [column.name for column in table.columns if not column.primary_key]
        self._insert = f"insert into {table.name} ({', '.join(names)}) values (:{', :'.join(names)})"
        self._connection = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
        self._flushed = -_FLUSH_SECONDS
        self._flushing: bool | None = None

    def append(self, row: Mapping[str, Any]) -> None:
        flushing = time.monotonic() - self._flushed >= _FLUSH_SECONDS
        try:
            if flushing != self._flushing:
                self._connection.execute(f"pragma synchronous = {'full' if flushing else 'normal'}")
                self._flushing = flushing
            self._connection.execute(self._insert, row)
        except sqlite3.DatabaseError as error:
            raise JournalDown(f"the journal cannot be used: {error}") from error
        if flushing:
            self._flushed = time.monotonic()

    def close(self) -> None:
        self._connection.close()
