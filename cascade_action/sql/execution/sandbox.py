"""DuckDB without files, network or extensions, under limits on time and memory."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from math import inf
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SECONDS = 10.0  # for one statement
MEMORY = "1GB"
MAX_ROWS = 100_000  # fetched by one statement

_UNBOUND = re.compile(r"not found in FROM|does not have a column named|Could not find key|Ambiguous reference")


class CannotRun(Exception):
    """Why some SQL was not executed. This says nothing about whether the SQL is right."""


class QueryFailed(CannotRun):
    """DuckDB refused a statement or gave up on it."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(f"DuckDB cannot run it: {message}")
        self.kind = kind  # DuckDB's class of error: Binder, Catalog, Conversion…
        self.message = message  # may quote a value, unless the error came before any row was read

    @property
    def is_unbound(self) -> bool:
        """Whether it names a column that is not there, which no warehouse would take either."""
        return self.kind == "Binder" and bool(_UNBOUND.search(self.message))


@dataclass(frozen=True)
class Rows:
    columns: tuple[str, ...]
    values: list[tuple[Any, ...]]


class Sandbox:
    """One connection, whose temporary tables no other sees."""

    def __init__(self, connection: "DuckDBPyConnection", seconds: float) -> None:
        self._connection = connection
        self._seconds = seconds
        self._deadline = inf  # of the running statement

    def run(self, sql: str) -> Rows:
        """Takes no parameters, because DuckDB imports pandas and NumPy to bind them."""
        import duckdb

        self._deadline = time.monotonic() + self._seconds
        try:
            result = self._connection.execute(sql)
            rows = Rows(tuple(column[0] for column in result.description), result.fetchmany(MAX_ROWS + 1))
        except duckdb.Error as error:
            if time.monotonic() > self._deadline or isinstance(error, duckdb.InterruptException):
                raise CannotRun(f"it ran for more than {self._seconds:g} s") from None
            kind = type(error).__name__.removesuffix("Exception")
            raise QueryFailed(kind, str(error).partition("\n")[0].split(" Error: ", 1)[-1]) from None
        finally:
            self._deadline = inf
        if len(rows.values) > MAX_ROWS:
            raise CannotRun(f"it gives more than {MAX_ROWS:,} rows")
        return rows

    def watch(self, closed: threading.Event) -> None:
        """Interrupts each statement that runs out of time, until `closed` is set."""
        while not closed.wait(self._seconds / 20):
            if time.monotonic() > self._deadline:
                self._connection.interrupt()


@contextmanager
def sandbox(seconds: float = SECONDS) -> Iterator[Sandbox]:
    with _database().cursor() as connection:
        box, closed = Sandbox(connection, seconds), threading.Event()
        watcher = threading.Thread(target=box.watch, args=[closed], name="cascade-sandbox", daemon=True)
        watcher.start()
        try:
            yield box
        finally:
            closed.set()
            watcher.join()


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@cache
def _database() -> "DuckDBPyConnection":
    """Opened once, since that takes longer than ten comparisons."""
    import duckdb

    database = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,  # or a table's name could reach a Python variable
            "memory_limit": MEMORY,
            "threads": 1,  # so that ties and sums of floats come out the same each time
        }
    )
    database.execute(
        "set temp_directory = ''; set enable_external_access = false;"
        " set global TimeZone = 'UTC'; set lock_configuration = true"
    )
    return database
