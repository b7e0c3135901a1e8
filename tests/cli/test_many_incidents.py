"""`status` and `decide` on a journal with many incidents."""

import json

import pytest
import yaml
from click.testing import CliRunner

from cascade_action.cli import main
from cascade_action.journal import Journal
from cascade_action.model.incident import State
from cascade_action.model.record import IncidentRecord, Standing
from tests.support.company import dataset

STATES = {"aa1": "held", "aa2": "held", "bb": "needs_person", "cc": "resolved"} | {
    f"d{n}": "harmless" for n in range(6)
}


@pytest.fixture
def journal(tmp_path):
    journal = Journal(tmp_path)
    standings = {name: Standing(State(state)) for name, state in STATES.items()}
    records = [
        IncidentRecord(name, dataset(name), time, time, shown=each, closed=None if each.state.open else each)
        for time, (name, each) in enumerate(standings.items())
    ]
    with journal.claim(wait=True), journal.transaction() as transaction:
        transaction.save_records(records)
    yield journal
    journal.close()


@pytest.fixture
def cascade(tmp_path, journal):
    path = tmp_path / "cascade.yaml"
    path.write_text(yaml.safe_dump({"action": {"type": "cascade", "config": {"state_dir": str(tmp_path)}}}))
    return lambda *arguments: CliRunner().invoke(main, [*arguments, "-c", str(path)], catch_exceptions=False)


def listed(result):
    return [word for line in result.stdout.splitlines() for word in line.split()[:1] if word in STATES]


def test_status_puts_open_incidents_first_and_folds_the_closed_ones(cascade):
    brief = cascade("status")
    assert listed(brief) == ["bb", "aa2", "aa1", "d5", "d4", "d3"]
    assert "4 more closed incidents (3 harmless, 1 resolved)" in brief.stdout
    assert len(listed(cascade("status", "--all"))) == len(json.loads(cascade("status", "--json").stdout)) == len(STATES)


@pytest.mark.parametrize(
    ("ids", "noted", "message"),
    [
        ("aa1 b bb aa2", ["aa1", "bb", "aa2"], "Noted for aa1, bb, aa2."),
        ("aa1 zz", [], "zz: no incident has the id"),
        ("bb aa", [], "aa: 'aa' fits several"),
        ("aa1 cc", [], "cc: incident cc is resolved"),
    ],
)
def test_decide_takes_all_of_several_ids_or_none(cascade, journal, ids, noted, message):
    result = cascade("decide", *ids.split(), "--dismiss")
    assert (result.exit_code, [each.incident for each in journal.decisions().values()]) == (0 if noted else 1, noted)
    assert message in result.output
