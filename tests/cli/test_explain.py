import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from cascade_action import demo, report
from cascade_action.app import wiring
from cascade_action.catalog.protocol import Upsert
from cascade_action.cli import main
from cascade_action.config import pipeline_file
from cascade_action.model.incident import State
from cascade_action.model.passport import Writeback, WritebackPhase, passport_urn
from tests.support import incidents

INCIDENT = incidents.incident(writeback=Writeback(WritebackPhase.VERIFIED))
PASSPORT = report.passport(INCIDENT, None)


@pytest.fixture
def pipeline(tmp_path):
    pipeline = pipeline_file.load(demo.build(tmp_path))
    incidents.journal(pipeline.config, [INCIDENT])
    return pipeline


def explain(pipeline, *arguments, exits=0):
    result = CliRunner().invoke(main, ["explain", *arguments, "-c", str(pipeline.path)], catch_exceptions=False)
    assert result.exit_code == exits
    return result.output


def seal(pipeline):
    return json.loads(explain(pipeline, "a1b", "--json"))["audit"]["seal"]


def store(pipeline, passport):
    properties = {"state": passport.state, "writeback": "VERIFIED", "seal": passport.seal}
    document = {"title": passport.title, "contents": {"text": passport.text}, "customProperties": properties}
    wiring.open_real_catalog(pipeline).write([Upsert(passport_urn(INCIDENT.id), "documentInfo", document)])


def test_the_story_has_every_part(pipeline):
    store(pipeline, PASSPORT)
    story = explain(pipeline, "A1")
    parts = ("same position", "└── Sales", "1 +select order_id, customer_id as user_id", "15 (sensitive tag)")
    for part in (*parts, "Executed: passed", "The seal holds", "14:13:20 UTC  the schema changed"):
        assert part in story


def test_the_json_adds_the_evidence_to_what_status_gives(pipeline):
    data = json.loads(explain(pipeline, "a1", "--json"))
    assert data["state"] == "proposed"
    assert data["patches"][0]["diff"] == incidents.DIFF
    assert data["patches"][0]["proofs"][0]["executed"] == {"outcome": "passed", "detail": "40 rows"}
    assert all(sum(term["points"] for term in each["terms"]) == each["score"] for each in data["scores"])
    assert data["timeline"] == [{"time": "2026-09-21T14:13:20+00:00", "text": "the schema changed"}]


@pytest.mark.parametrize(
    ("stored", "verdict"),
    [
        (PASSPORT, "intact"),
        (replace(PASSPORT, text=PASSPORT.text.replace("60 of", "6 of")), "altered"),
        (replace(PASSPORT, seal=""), "altered"),
        (replace(PASSPORT, title="[resolved] All is well"), "different"),
        (report.passport(replace(INCIDENT, state=State.RESOLVED), None), "different"),
    ],
)
def test_the_stored_passport_is_checked(pipeline, stored, verdict):
    store(pipeline, stored)
    assert seal(pipeline) == verdict


def test_no_passport_is_told_apart_from_a_dry_run_and_from_no_catalog(pipeline):
    assert seal(pipeline) == "missing"
    pipeline.path.write_text(pipeline.path.read_text().replace("mode: apply", "mode: dry_run"))
    assert seal(pipeline) == "dry_run"
    pipeline.config.catalog_file.unlink()
    assert seal(pipeline) == "unreadable"


def test_a_long_list_is_cut_unless_all_is_asked_for(pipeline):
    incidents.journal(pipeline.config, [incidents.incident(incidents.many_assets(100), id="big")])
    assert "and 60 more; --all lists them" in explain(pipeline, "big")
    assert "model_00099" in explain(pipeline, "big", "--all")


def test_names_cannot_drive_the_terminal_and_commands_stay_whole(pipeline):
    name = "\x1b[2J[bold]" + "x" * 80
    incidents.journal(pipeline.config, [replace(incidents.named(name), id="odd")])
    story = explain(pipeline, "odd")
    assert "\x1b" not in story
    assert f"cascade decide odd --drop '\\x1b[2J[bold]{'x' * 80}'" in story


def test_an_unknown_id_is_an_error(pipeline):
    assert "no incident has the id 'zz'" in explain(pipeline, "zz", exits=1)
