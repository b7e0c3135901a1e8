"""What a release has stored opens in every later one, with every field. The fixtures are never rewritten."""

import dataclasses
import sqlite3
import typing
from contextlib import closing

import pytest
import sqlalchemy as sa
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from cascade_action.errors import CascadeError
from cascade_action.journal import Journal, formats
from cascade_action.journal.database import migrate
from cascade_action.lifecycle.history import unconfirmed
from cascade_action.model.move import Identity, Presence
from cascade_action.model.proposal import Proposal
from cascade_action.model.record import Phase, Published, Unsettled
from cascade_action.report import passport, seal_holds
from tests.support.released import HISTORIES, restore_journal, stored_bodies

DUMP = HISTORIES.parent / "journal-0001.sql"
DUMPS = pytest.mark.parametrize("dump", [DUMP, HISTORIES / "journal.sql"], ids=["first", "histories"])


def plain(value):
    """As JSON, less `family`, a key of columns that the first release no longer read."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items() if key != "family"}
    return list(map(plain, value)) if isinstance(value, list) else value


def without_defaults(value):
    """As JSON, less the keys that came later, where they have their defaults."""
    if isinstance(value, dict):
        later = (("partition", False), ("native_type", ""), ("flat", False), ("reads", ""), ("ids", []))
        later += (("foreign_key", ""), ("successor", ""), ("alternatives", []), ("overlap", None), ("expression", ""))
        later += (("instructions", []), ("question", None), ("asks", {}), ("rebased", 0))
        later += (("presence", to_jsonable_python(Presence())), ("identity", to_jsonable_python(Identity())))
        later += (("same_as", ""), ("upstream", []), ("overlaps", {}))
        later += (("checked", ""), ("after_merge", ""))
        return {key: without_defaults(each) for key, each in value.items() if (key, each) not in later}
    return list(map(without_defaults, value)) if isinstance(value, list) else value


def as_first_stored(record):
    """The way back from a record to revision 0001, which shows that the migration lost nothing."""
    incident, inbox, published = (
        to_jsonable_python(record.incident),
        unconfirmed(record),
        record.published or Published(),
    )
    incident["announced"] = incident.pop("is_planned")
    assert incident.pop("dismissed") == record.dismissed
    if incident["impact"]:
        assert incident["impact"].pop("siblings") == incident["impact"].pop("lineage_readers") == []
    for progress in incident["progress"]:
        assert progress.pop("coverage") is None
    return {
        "incident": incident,
        "last_event": record.net.last_event,
        "run_ids": record.net.run_ids,
        "heard": record.arrived,
        "pending": inbox.schemas,
        "removed": inbox.removed,
        "hold": record.hold,
        "released": inbox.vouched_for,
        "stale": isinstance(record.inbox, Unsettled),
        "accepted": record.is_confirmed,
        "superseded": record.phase is Phase.SUPERSEDED,
        "dismissed": record.dismissed,
        "cancelled": record.closed.reason if record.is_cancelled else "",
        "former_names": record.net.former_names,
        "echoes": record.derived,
        "unverifiable": [status.repo for status in record.repos if status.unverifiable],
        "due": record.schedule.due,
        "failures": record.schedule.failures,
        "second_look": record.schedule.rechecked,
        "exposed": sorted(record.risk.exposed) if record.risk else [],
        "published": record.published is not None,
        "marked": published.marked,
        "moved": published.moved,
        "alerted": record.alerted,
    }


def assert_holds(journal, dump):
    cases = {each["incident"]["id"]: each for each in plain(stored_bodies(dump, "cases"))}
    for case in cases.values():
        case["released"] &= case["stale"]  # a person's word is spent once the change is confirmed
    assert {
        each.id: without_defaults(to_jsonable_python(as_first_stored(journal.find(each.id))))
        for each in journal.incidents()
    } == cases
    others = {
        "datasets": list(journal.tracked(journal.tracked_urns()).values()),
        "outages": list(journal.outages().values()),
        "instructions": list(journal.decisions().values()),
    }
    others["datasets"] = without_defaults(to_jsonable_python(others["datasets"]))
    others["instructions"] = to_jsonable_python(others["instructions"])
    for decision in others["instructions"]:
        assert [decision.pop(key) for key in ("author", "url", "branch", "expressions")] == ["", "", "", {}]
    for dataset in others["datasets"]:
        assert dataset.pop("seen_alive")
        assert (dataset.pop("activity"), dataset.pop("dropped_with")) == ({}, "")
    for table, values in others.items():
        assert values
        assert sorted(to_jsonable_python(values), key=str) == sorted(plain(stored_bodies(dump, table)), key=str)


@DUMPS
def test_every_stored_field_loads_with_its_value(dump, tmp_path):
    restore_journal(dump, tmp_path)
    with closing(Journal(tmp_path)) as journal:
        assert_holds(journal, dump)
    with closing(sqlite3.connect(tmp_path / "journal.db")) as connection:  # finished ones too
        proposals = [
            formats.load(Proposal, body) for (body,) in connection.execute("select body from cascade_proposals")
        ]
    renamed = {"dry_run": "rehearsal", "state": "fate"}
    loaded = [{renamed.get(key, key): value for key, value in each.items()} for each in to_jsonable_python(proposals)]
    assert without_defaults(loaded) == stored_bodies(dump, "proposals")


def test_postgresql_is_migrated_too(tmp_path, postgres):
    dump, url = HISTORIES / "journal.sql", postgres.new_database()
    restore_journal(dump, tmp_path)
    source = sa.create_engine(f"sqlite:///{tmp_path}/journal.db", poolclass=sa.NullPool)
    target = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg2:"), poolclass=sa.NullPool)
    with source.connect() as reading, target.begin() as writing:
        migrate(writing, "0001")
        for name in ("cascade_cases", "cascade_datasets", "cascade_outages", "cascade_instructions"):
            table = sa.Table(name, sa.MetaData(), autoload_with=writing)
            writing.execute(table.insert(), [row._asdict() for row in reading.execute(table.select())])
    with closing(Journal(tmp_path, url)) as journal:
        assert_holds(journal, dump)


def test_what_an_outage_had_overwritten_is_known_only_where_it_was_merged(tmp_path):
    restore_journal(HISTORIES / "journal.sql", tmp_path)
    with closing(Journal(tmp_path)) as journal:
        blocked = {
            each.dataset.split(",")[1]: journal.find(each.id) for each in journal.incidents() if each.state == "blocked"
        }
    statuses = {table: record.status_in("finance") for table, record in blocked.items()}
    assert {table: (each.outcome, each.adopted, bool(each.error)) for table, each in statuses.items()} == {
        "wh.raw.blocked_merged": ("mended", True, True),
        "wh.raw.blocked_open": (None, False, True),
    }


@pytest.mark.parametrize("field", ["accepted", "published", "marked", "hold", "pending", "announced"])
def test_a_journal_with_a_key_that_is_not_known_is_refused_and_left_as_it_was(field, tmp_path):
    dump = tmp_path / "renamed.sql"
    dump.write_text(DUMP.read_text().replace(f'"{field}":', '"renamed":'))
    restore_journal(dump, tmp_path)
    with pytest.raises(CascadeError, match=f"damaged at '{field}'"):
        Journal(tmp_path)
    with closing(sqlite3.connect(tmp_path / "journal.db")) as connection:
        assert connection.execute("select version_num from cascade_version").fetchall() == [("0001",)]
        assert not connection.execute("select * from sqlite_master where name = 'cascade_statuses'").fetchall()


@pytest.mark.parametrize("field", ["nullable", "in_catalog", "executed", "introduced"])
def test_a_renamed_field_never_loads_as_its_default(field, tmp_path):
    dump = tmp_path / "renamed.sql"
    dump.write_text(DUMP.read_text().replace(f'"{field}":', '"renamed":'))
    restore_journal(dump, tmp_path)
    with closing(Journal(tmp_path)) as journal, pytest.raises(ValidationError, match=field):
        journal.incidents() + journal.proposals(dry_run=False)


def leaves(kind):
    """The classes within a type such as `tuple[Column, ...] | None`."""
    if dataclasses.is_dataclass(kind) or (isinstance(kind, type) and issubclass(kind, BaseModel)):
        return [kind]
    return [leaf for argument in typing.get_args(kind) for leaf in leaves(argument)]


def assert_same_fields(value, shape):
    fields = {name: kind for name, kind in typing.get_type_hints(value).items() if name != "repos"}
    keys = {name if name in fields else each.alias: each.annotation for name, each in shape.model_fields.items()}
    assert fields.keys() == keys.keys(), value
    for name, kind in fields.items():
        for pair in zip(leaves(kind), leaves(keys[name]), strict=True):
            assert_same_fields(*pair)


@pytest.mark.parametrize("value", formats.SHAPES)
def test_each_field_of_a_stored_value_has_its_key(value):
    assert_same_fields(value, formats.SHAPES[value])


def test_a_journal_in_the_first_format_opens_whole(tmp_path):
    restore_journal(DUMP, tmp_path)
    with closing(Journal(tmp_path)) as journal:
        proposed, held = journal.incidents()
        assert (proposed.state, held.state) == ("proposed", "held")
        assert [(change.column, change.to) for change in proposed.changes] == [("user_id", "customer_id")]
        assert [len(each) for each in (journal.arrivals(9), journal.rejects(), journal.timeline(held.id))] == [1, 1, 2]
        written = passport(proposed, None)
        assert seal_holds(written.text, written.seal)
