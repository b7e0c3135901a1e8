"""Opens the journal's database, brings its tables up to date, and holds all that differs between the two kinds."""

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from cascade_action.config.settings import JOURNAL_FILE
from cascade_action.errors import CascadeError, JournalDown
from cascade_action.journal import tables
from cascade_action.journal.appender import Appender

_MIGRATION_LOCK, _WORK_LOCK = 0xCA5CADE0, 0xCA5CADE1  # advisory lock keys
_AS_MANY_AS_THREADS = -1  # connections, which `parallel_repos` bounds
_claim: ContextVar[sa.Connection | None] = ContextVar("claim", default=None)  # that holds this thread's lock
_VERSION = sa.Table("cascade_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True))


class Database:
    def __init__(self, state_dir: Path, url: str | None) -> None:
        self._state_dir = state_dir
        self._shared = url is not None
        file = state_dir / JOURNAL_FILE
        self.engine = _postgres(url) if url else _sqlite(file)
        try:
            state_dir.mkdir(parents=True, exist_ok=True)
            self._ensure_tables()
        except OSError as error:
            raise CascadeError(f"state_dir: cannot write to {state_dir}: {error.strerror}") from None
        except JournalDown as error:
            raise JournalDown(f"{'journal_url' if url else file}: {error}") from None
        self._appender = None if url else Appender(file, tables.events)

    def close(self) -> None:
        if self._appender:
            self._appender.close()
        self.engine.dispose()

    def append_event(self, row: dict[str, Any]) -> None:
        if self._appender:
            self._appender.append(row)
            return
        with self.writing() as connection:
            connection.execute(tables.events.insert(), row)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with _explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with _explained(), self.engine.begin() as connection:
            yield connection

    @contextmanager
    def claim(self, wait: bool, repo: str | None = None) -> Iterator[bool]:
        """The right to work on the incidents or on one repository. It ends with its holder, so there is no lease."""
        name, key = ("work.lock", _WORK_LOCK) if repo is None else (f"locks/{repo}.lock", _lock_key(repo))
        with self._advisory_lock(key, wait) if self._shared else self._file_lock(name, wait) as claimed:
            yield claimed

    def confirm_claim(self) -> None:
        """An advisory lock ends with its connection. A worker that has lost it must stop before its next effect."""
        if (connection := _claim.get()) is not None:
            if connection.invalidated:
                raise JournalDown("the journal's lock was lost")
            with _explained():
                connection.exec_driver_sql("select 1")

    def upsert(self, table: sa.Table, where: str = "true") -> sa.Executable:
        """The two dialects agree on ON CONFLICT, but SQLAlchemy offers it only for each by itself."""
        names = [column.name for column in table.columns]
        keys = [column.name for column in table.primary_key]
        updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in keys)
        return sa.text(
            f"insert into {table.name} ({', '.join(names)}) values ({', '.join(f':{name}' for name in names)}) "
            f"on conflict ({', '.join(keys)}) do update set {updates} where {where}"
        )

    @contextmanager
    def _file_lock(self, name: str, wait: bool) -> Iterator[bool]:
        path = self._state_dir / name
        path.parent.mkdir(exist_ok=True)
        with path.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                claimed = True
            except BlockingIOError:
                claimed = False
            yield claimed

    @contextmanager
    def _advisory_lock(self, key: int, wait: bool) -> Iterator[bool]:
        with _explained(), self.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            lock = sa.func.pg_advisory_lock if wait else sa.func.pg_try_advisory_lock
            if connection.scalar(sa.select(lock(key))) is False:
                yield False
                return
            earlier = _claim.set(connection)
            try:
                yield True
            finally:
                _claim.reset(earlier)
                if not connection.invalidated:
                    connection.execute(sa.select(sa.func.pg_advisory_unlock(key)))

    def _ensure_tables(self) -> None:
        with self._file_lock("migration.lock", wait=True), self.writing() as connection:
            if self._shared:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            else:
                connection.exec_driver_sql("pragma journal_mode = wal")
                connection.exec_driver_sql("begin")  # the driver starts no transaction for DDL
            if not sa.inspect(connection).has_table(_VERSION.name):
                # A new journal needs no history, and Alembic is slow to import.
                tables.metadata.create_all(connection)
                _VERSION.create(connection)
                connection.execute(_VERSION.insert().values(version_num=tables.REVISION))
            elif connection.scalar(sa.select(_VERSION.c.version_num)) != tables.REVISION:
                migrate(connection)


def migrate(connection: sa.Connection, revision: str = "head") -> None:
    from alembic import command, config, util

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    try:
        command.upgrade(settings, revision)
    except util.CommandError as error:
        raise CascadeError(f"the journal was written by a newer release of Cascade; upgrade it ({error})") from None


def _lock_key(repo: str) -> int:
    return int.from_bytes(hashlib.sha256(f"cascade {repo}".encode()).digest()[:8], signed=True)


def _sqlite(path: Path) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(path))
    engine = sa.create_engine(url, connect_args={"timeout": 60}, max_overflow=_AS_MANY_AS_THREADS)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute("pragma synchronous = full")  # what is journalled before an effect must survive a power cut
        connection.execute("pragma journal_size_limit = 16777216")

    return engine


def _postgres(url: str) -> sa.Engine:
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() not in ("postgres", "postgresql"):
        raise CascadeError("journal_url: give postgresql://USER:PASSWORD@HOST/DATABASE, or leave it out for SQLite")
    # The server's keepalives free the lock of a replica whose machine has vanished.
    keepalive = "-c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3"
    defaults = {"connect_timeout": "10", "options": keepalive}
    try:
        address = address.set(drivername="postgresql+psycopg2", query={**defaults, **address.query})
        return sa.create_engine(address, pool_pre_ping=True, max_overflow=_AS_MANY_AS_THREADS)
    except ImportError:
        raise CascadeError("journal_url needs the `postgres` extra of cascade-action; install it") from None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sa.exc.DBAPIError as error:
        if isinstance(error, sa.exc.IntegrityError | sa.exc.DataError):
            raise  # a bug, which waiting will not fix
        raise JournalDown(f"the journal cannot be used: {str(error.orig).strip()}") from error
