"""The steps of docs/getting-started.md, on the pipeline exactly as `cascade init` writes it."""

import json
from pathlib import Path

from cascade_action.app.recording import read_recording
from cascade_action.demo import EVENTS, build
from tests.onboarding.pipelines import cascade
from tests.support import gms
from tests.support.remotes import Remote


def test_from_init_to_a_planned_repair(rig, tmp_path, monkeypatch):
    company = build(tmp_path / "company").parent
    remote = Remote(company / "remotes/analytics.git")
    monkeypatch.chdir(remote.clone(tmp_path / "analytics"))
    with gms.serve(json.loads((company / "catalog.json").read_text())) as server:
        for event in (entry.envelope["event"] for entry in read_recording(company / EVENTS)):
            server.put(event["entityUrn"], event["aspectName"], json.loads(event["aspect"]["value"]))
            rig.produce(event)
        monkeypatch.setenv("DATAHUB_GMS_URL", server.url)
        monkeypatch.setenv("DATAHUB_GMS_TOKEN", gms.TOKEN)
        monkeypatch.setenv("KAFKA_BOOTSTRAP_SERVER", rig.bootstrap)
        monkeypatch.setenv("SCHEMA_REGISTRY_URL", rig.registry_url)
        for command in ("init", "doctor", "record --since 2020-01-01", "replay events.jsonl"):
            result = cascade(*command.split())
            assert result.exit_code == 0, result.output

    [patch] = Path(".cascade/planned").rglob("*.patch")
    assert "customer_id as user_id" in patch.read_text()
    assert (server.writes, remote.branches()) == ([], {})
