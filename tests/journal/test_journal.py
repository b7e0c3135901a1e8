"""The same behaviour on SQLite and on PostgreSQL."""

import sqlite3
from contextlib import closing
from functools import partial

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from cascade_action.analysis import RepoChanges
from cascade_action.errors import CascadeError, Unavailable
from cascade_action.forge.github.api import LIMITS
from cascade_action.forge.limits import RateAllowance
from cascade_action.journal import Journal, Reject, RequestState, tables
from cascade_action.journal.database import migrate
from cascade_action.model.change import Change, Kind, Reversal, TableChange
from cascade_action.model.event import Event
from cascade_action.model.incident import Moment, Stage, State
from cascade_action.model.patch import FileEdit, Findings, Patch
from cascade_action.model.proposal import Proposal
from cascade_action.model.record import (
    Held,
    HumanDecision,
    IncidentRecord,
    NetChange,
    RepoStatus,
    Schedule,
    Standing,
    TrackedDataset,
    Unsettled,
    Verb,
)
from tests.support.schemas import schema

EVENT = Event(
    "urn:größe", "schemaMetadata", "UPSERT", 1_790_000_000_000, '{"fields": ["列"]}', None, "run", "a.jsonl:1"
)


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None


@pytest.fixture
def connect(tmp_path, url):
    opened = []
    yield lambda: opened.append(Journal(tmp_path, url)) or opened[-1]
    for journal in opened:
        journal.close()


@pytest.fixture
def engine(tmp_path, url):
    engine = sa.create_engine(
        url.replace("postgresql:", "postgresql+psycopg2:") if url else f"sqlite:///{tmp_path}/journal.db"
    )
    yield engine
    engine.dispose()


def record(id, state=State.PROPOSED, updated=1, **fields):
    net = NetChange(schemas=(schema("a b:int"),))
    return IncidentRecord(id, f"urn:{id}", 1, updated, net=net, shown=Standing(state), **fields)


def save(journal, *records):
    with journal.transaction() as transaction:
        transaction.save_records(records)


def test_what_one_process_wrote_another_reads(connect):
    writer, reader = connect(), connect()
    repos = (RepoStatus("finance", Stage.REPAIRED, adopted=True, error="down"), RepoStatus("analytics"))
    records = [record("ab", inbox=Unsettled(7, (schema("a"),)), repos=repos), record("cd", inbox=Held("it is empty"))]
    writer.append(EVENT, arrived=7)
    writer.add_decision(HumanDecision("ab", Verb.ANSWER, {"a": None}))
    with writer.transaction() as transaction:
        transaction.save_records(records)
        transaction.save_tracked([TrackedDataset("urn:ab", schema("a"))])
        transaction.save_proposals([Proposal("analytics", "cascade/ab", False, ("ab",))])
        transaction.note([("ab", Moment(3, "opened"))])

    assert [(arrival.time, arrival.event) for arrival in reader.arrivals(10)] == [(7, EVENT)]
    assert list(reader.decisions().values()) == [HumanDecision("ab", Verb.ANSWER, {"a": None})]
    assert reader.records_on(["urn:ab", "urn:cd"]) == records
    assert reader.tracked(["urn:ab", "urn:other"]) == {"urn:ab": TrackedDataset("urn:ab", schema("a"))}
    assert ([each.branch for each in reader.proposals(dry_run=False)], reader.proposals(dry_run=True)) == (
        ["cascade/ab"],
        [],
    )
    assert reader.timeline("ab") == [Moment(3, "opened")]


def test_a_transaction_that_fails_leaves_nothing(connect):
    journal = connect()
    journal.append(EVENT, arrived=7)

    def half_done():
        with journal.transaction() as transaction:
            transaction.forget_arrivals([journal.arrivals(1)[0].id])
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        half_done()
    assert len(journal.arrivals(10)) == 1


def test_only_one_holds_the_claim(connect):
    one, other = connect(), connect()
    with one.claim(wait=False) as first, other.claim(wait=False) as second:
        assert (first, second) == (True, False)
    with other.claim(wait=False) as claimed:
        assert claimed


def test_a_worker_that_lost_its_lock_cannot_write(tmp_path, postgres):
    url = postgres.new_database()
    with closing(Journal(tmp_path, url)) as journal, journal.claim(wait=False):
        administrator = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg2:"), poolclass=sa.NullPool)
        with administrator.connect() as connection:
            connection.exec_driver_sql(
                "select pg_terminate_backend(pid, 5000) from pg_locks where locktype = 'advisory' "
                "and database = (select oid from pg_database where datname = current_database())"
            )
        for _ in range(2):
            with pytest.raises(Unavailable):
                save(journal, record("ab"))
        assert journal.incidents() == []


def test_the_first_start_is_kept(connect):
    assert (connect().first_start(100), connect().first_start(200)) == (100, 100)


def test_an_incident_is_found_by_the_start_of_its_id(connect):
    journal = connect()
    save(journal, record("ab1"), record("ab2"))
    assert journal.find("AB2").id == "ab2"
    for prefix, message in (("ab", "fits several"), ("%", "no incident"), ("", "no incident")):
        with pytest.raises(CascadeError, match=message):
            journal.find(prefix)


def test_any_bytes_can_be_kept_as_a_reject_and_only_once(connect):
    journal = connect()
    for _ in range(2):
        journal.reject(Reject(1, "a.jsonl:2", "not JSON", "\0\udcff"))
    assert [reject.text for reject in journal.rejects()] == ["\\x00\\udcff"]


def test_any_text_can_be_stored(connect):
    journal = connect()
    save(journal, record("ab", error="cut \ud83d \0"))
    with journal.transaction() as transaction:
        transaction.note([("ab", Moment(1, "cut \ud83d \0"))])
    assert (journal.find("ab").error, journal.timeline("ab")[0].text) == ("cut \ufffd \0", "cut \ufffd \ufffd")


def test_pruning_takes_only_what_is_old_and_closed(connect):
    journal = connect()
    save(
        journal,
        record("old", State.RESOLVED),
        record("open"),
        record("new", State.RESOLVED, 99),
        record("due", State.CANCELLED, schedule=Schedule(due=5)),
    )
    with journal.transaction() as transaction:
        transaction.note([("old", Moment(1, "opened"))])
        transaction.save_proposals([Proposal("analytics", "cascade/old", False, ("old",), finished=True)])
        transaction.prune(closed_before=50)
    assert {incident.id for incident in journal.incidents()} == {"open", "new", "due"}
    assert (journal.timeline("old"), journal.branches_used("analytics", False)) == ([], set())


def test_the_migrations_give_the_tables_that_a_new_journal_gets(engine, connect):
    with engine.begin() as connection:
        migrate(connection)
        context = MigrationContext.configure(connection, opts={"version_table": "cascade_version"})
        assert (context.get_current_revision(), compare_metadata(context, tables.metadata)) == (tables.REVISION, [])
    assert connect().incidents() == []


def test_a_journal_from_a_newer_release_is_refused(engine, connect):
    connect()
    with engine.begin() as connection:
        connection.exec_driver_sql("update cascade_version set version_num = '9999'")
    with pytest.raises(CascadeError, match="newer release"):
        connect()


def test_sqlite_is_in_wal_mode(tmp_path):
    Journal(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "journal.db")) as connection:
        assert connection.execute("pragma journal_mode").fetchone() == ("wal",)


def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path):
    (tmp_path / "journal.db").write_text("not a database, " * 100)
    with pytest.raises(CascadeError, match="the journal cannot be used"):
        Journal(tmp_path)
    assert (tmp_path / "journal.db").read_text().startswith("not a database")


def test_another_kind_of_url_is_refused_without_showing_it(tmp_path):
    with pytest.raises(CascadeError, match="give postgresql://") as raised:
        Journal(tmp_path, "mysql://cascade:hunter2@127.0.0.1/journal")
    assert "hunter2" not in str(raised.value)


def test_each_repository_has_a_claim_of_its_own(connect):
    one, other = connect(), connect()
    with (
        one.claim(wait=False),
        one.claim(wait=False, repo="work") as first,
        other.claim(wait=False, repo="work") as same,
        other.claim(wait=False, repo="finance") as another,
    ):
        assert (first, same, another) == (True, False, True)


def test_a_request_is_served_once_and_not_replaced_while_it_runs(connect):
    poster, worker = connect().requests, connect().requests
    first, second, third = (RequestState("finance", each, "Fetch", "version", "", 1) for each in "abc")
    poster.post({first: b"old"})
    poster.post({second: b"new"})
    assert [worker.start(each) for each in "abb"] == [None, b"new", None]
    poster.post({third: b"too soon"})
    poster.end(second, b"as it had not started")
    worker.respond("b", b"done")
    assert poster.responses(["b", "c"]) == {"finance": b"done"}


def test_the_cache_keeps_the_newest_values_whole(connect):
    cache = connect().cache
    undone = Reversal("t", (Change(Kind.DROP, "a.b", flat=True),), earlier=TableChange("t", ()))
    changes, patch = RepoChanges((undone, undone.earlier)), Patch((FileEdit("caf\udce9.sql", b"\xff\0?>", b""),))
    for key, value in enumerate((patch, changes, patch)):
        cache.put("group", str(key), value, keep=2)
    kinds = enumerate((Patch, RepoChanges, Patch))
    assert [cache.get(kind, "group", str(key)) for key, kind in kinds] == [None, changes, patch]


def test_processes_share_the_allowance_of_writes(connect):
    allowances = [RateAllowance(LIMITS, lambda: 0, partial(connect().forge_writes, "account")) for _ in range(2)]
    for number in range(72):
        allowances[number % 2].spend(is_write=True)
    with pytest.raises(Unavailable, match="limit on creating content"):
        allowances[0].spend(is_write=True)


def test_a_long_diff_is_stored_once_and_goes_with_its_last_incident(connect, engine):
    journal, shared = connect(), "diff --git a/sources.yml b/sources.yml\n" + "+größe\n" * 500
    statuses = {id: RepoStatus("shop", findings=Findings(diff=f"{shared}diff --git {id}\n")) for id in ("ab", "cd")}
    records = [record(id, State.RESOLVED, n, repos=(status,)) for n, (id, status) in enumerate(statuses.items())]
    save(journal, *records)
    assert [journal.find(each.id) for each in records] == records
    for closed_before, left in enumerate((1, 1, 0)):
        with journal.transaction() as transaction:
            transaction.prune(closed_before)
        with engine.connect() as connection:
            assert len(connection.execute(sa.select(tables.diffs)).all()) == left
