"""What a release has stored opens in every later one. The fixture is never rewritten."""

import sqlite3
from contextlib import closing
from pathlib import Path

from cascade_action.journal import Journal
from cascade_action.report import passport, seal_holds

DUMP = Path(__file__).parents[2] / "fixtures/journal-0001.sql"


def test_a_journal_in_the_first_format_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "journal.db")) as connection:
        connection.executescript(DUMP.read_text())
    with closing(Journal(tmp_path)) as journal:
        proposed, held = journal.incidents()
        assert (proposed.state, held.state) == ("proposed", "held")
        assert [(change.column, change.to) for change in proposed.changes] == [("user_id", "customer_id")]
        assert "+    customer_id as user_id," in proposed.progress[0].findings.diff
        assert (len(proposed.impact.assets), proposed.risk.residual) == (3, 0)
        assert [(each.fate, each.pull.number) for each in journal.proposals(rehearsal=False)] == [("open", 1)] * 2
        assert len(journal.tracked(journal.tracked_urns())) == 2
        assert [len(each) for each in (journal.arrivals(9), journal.instructions(), journal.rejects())] == [1, 1, 1]
        assert journal.timeline(proposed.id)
        assert journal.outages()["finance"].failures == 1
        written = passport(proposed, None)
        assert seal_holds(written.text, written.seal)
