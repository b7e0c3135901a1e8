"""What a release has stored opens in every later one, with every field. The fixtures are never rewritten."""

from contextlib import closing

import pytest
from pydantic_core import to_jsonable_python

from cascade_action.journal import Journal
from cascade_action.report import passport, seal_holds
from tests.support.released import HISTORIES, restore_journal, stored_bodies

DUMP = HISTORIES.parent / "journal-0001.sql"
RETIRED = {"family"}  # of a column


def leaves(value, path=()):
    """Each path to a plain value or an empty container, with that value: `(("incident", "state"), "held")`."""
    if not (value and isinstance(value, dict | list)):
        return [(path, value)]
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return [leaf for key, item in items if key not in RETIRED for leaf in leaves(item, (*path, key))]


def lost(stored, loaded):
    """The paths whose stored values did not load. A field that is new, and has a default, loses nothing."""
    found = dict(leaves(to_jsonable_python(loaded)))
    return [path for path, value in leaves(stored) if path not in found or found[path] != value]


def as_stored(dump):
    """Finished proposals are left out, because the journal never loads one."""
    proposals = (each for each in stored_bodies(dump, "proposals") if not each["finished"])
    return {
        "cases": {each["incident"]["id"]: each for each in stored_bodies(dump, "cases")},
        "proposals": {f"{each['branch']} {each['rehearsal']}": each for each in proposals},
        "datasets": {each["urn"]: each for each in stored_bodies(dump, "datasets")},
        "outages": {each["repo"]: each for each in stored_bodies(dump, "outages")},
        "instructions": stored_bodies(dump, "instructions"),
    }


def as_loaded(dump, state_dir):
    restore_journal(dump, state_dir)
    with closing(Journal(state_dir)) as journal:
        proposals = journal.proposals(rehearsal=False) + journal.proposals(rehearsal=True)
        return {
            "cases": {each.id: each for each in journal.cases([incident.id for incident in journal.incidents()])},
            "proposals": {f"{each.branch} {each.rehearsal}": each for each in proposals},
            "datasets": journal.tracked(journal.tracked_urns()),
            "outages": journal.outages(),
            "instructions": list(journal.instructions().values()),
        }


@pytest.mark.parametrize("dump", [DUMP, HISTORIES / "journal.sql"], ids=["first", "histories"])
def test_every_stored_field_loads_with_its_value(dump, tmp_path):
    stored = as_stored(dump)
    assert all(stored.values())
    assert lost(stored, as_loaded(dump, tmp_path)) == []


@pytest.mark.parametrize("field", ["accepted", "published", "marked", "hold", "pending", "nullable", "introduced"])
def test_a_renamed_field_is_noticed(field, tmp_path):
    dump = tmp_path / "renamed.sql"
    dump.write_text(DUMP.read_text().replace(f'"{field}":', '"renamed":'))
    paths = lost(as_stored(dump), as_loaded(dump, tmp_path))
    assert {"renamed" in path for path in paths} == {True}


def test_a_journal_in_the_first_format_opens_whole(tmp_path):
    restore_journal(DUMP, tmp_path)
    with closing(Journal(tmp_path)) as journal:
        proposed, held = journal.incidents()
        assert (proposed.state, held.state) == ("proposed", "held")
        assert [(change.column, change.to) for change in proposed.changes] == [("user_id", "customer_id")]
        assert [len(each) for each in (journal.arrivals(9), journal.rejects(), journal.timeline(held.id))] == [1, 1, 2]
        written = passport(proposed, None)
        assert seal_holds(written.text, written.seal)
