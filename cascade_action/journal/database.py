"""Opens the journal's database, brings its tables up to date, and holds all that differs between the two kinds."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from cascade_action.errors import CascadeError, JournalDown
from cascade_action.journal import tables
from cascade_action.journal.appender import Appender

_MIGRATION_LOCK, _WORK_LOCK = 0xCA5CADE0, 0xCA5CADE1  # advisory lock keys
_VERSION = sa.Table("cascade_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True))


class Database:
    def __init__(self, state_dir: Path, url: str | None) -> None:
        self._state_dir = state_dir
        self._claim: sa.Connection | None = None
        self._shared = url is not None
        file = state_dir / "journal.db"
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
    def claim(self, wait: bool) -> Iterator[bool]:
        """The right to work, which ends with its holder, so a restart never waits for a lease."""
        with self._advisory_lock(wait) if self._shared else self._file_lock("work.lock", wait) as claimed:
            yield claimed

    def confirm_claim(self) -> None:
        """An advisory lock ends with its connection. A worker that has lost it must stop before its next effect."""
        if self._claim is not None:
            if self._claim.invalidated:
                raise JournalDown("the journal's lock was lost")
            with _explained():
                self._claim.exec_driver_sql("select 1")

    def upsert(self, table: sa.Table) -> sa.Executable:
        """The two dialects agree on ON CONFLICT, but SQLAlchemy offers it only for each by itself."""
        names = [column.name for column in table.columns]
        keys = [column.name for column in table.primary_key]
        updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in keys)
        return sa.text(
            f"insert into {table.name} ({', '.join(names)}) values ({', '.join(f':{name}' for name in names)}) "
            f"on conflict ({', '.join(keys)}) do update set {updates}"
        )

    @contextmanager
    def _file_lock(self, name: str, wait: bool) -> Iterator[bool]:
        with (self._state_dir / name).open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                claimed = True
            except BlockingIOError:
                claimed = False
            yield claimed

    @contextmanager
    def _advisory_lock(self, wait: bool) -> Iterator[bool]:
        with _explained(), self.engine.connect() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            lock = sa.func.pg_advisory_lock if wait else sa.func.pg_try_advisory_lock
            if connection.scalar(sa.select(lock(_WORK_LOCK))) is False:
                yield False
                return
            self._claim = connection
            try:
                yield True
            finally:
                self._claim = None
                if not connection.invalidated:
                    connection.execute(sa.select(sa.func.pg_advisory_unlock(_WORK_LOCK)))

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


def _sqlite(path: Path) -> sa.Engine:
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60})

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
        return sa.create_engine(address, pool_pre_ping=True)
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
