import json
import subprocess

import pytest
from datahub.ingestion.source.file import read_metadata_file
from datahub.metadata.schema_classes import ASPECT_NAME_MAP, KEY_ASPECTS
from datahub_actions.event.event_envelope import EventEnvelope

from cascade_action import demo
from cascade_action.config import pipeline_file
from cascade_action.errors import CascadeError


def heads(pipeline):
    repos = pipeline_file.load(pipeline).config.repos
    return [subprocess.check_output(["git", "--git-dir", repo.url, "rev-parse", "main"]) for repo in repos]


def test_the_remotes_are_the_same_wherever_and_by_whomever_they_are_built(tmp_path, monkeypatch):
    first = heads(demo.build(tmp_path / "one"))
    (tmp_path / "gitconfig").write_text("[commit]\ngpgSign = true\n[core]\nautocrlf = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    assert heads(demo.build(tmp_path / ("zwei größer #2 " * 8) / "world")) == first


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "cascade.yaml").write_text("mine")
    with pytest.raises(CascadeError, match="is not empty"):
        demo.build(tmp_path)
    with pytest.raises(CascadeError, match="cannot lay the demo out"):
        demo.build(tmp_path / "cascade.yaml" / "below")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_catalog_and_the_events_are_valid_for_datahub(tmp_path):
    demo.build(tmp_path)
    proposals = list(read_metadata_file(tmp_path / "catalog.json"))
    assert len(proposals) == len(json.loads((tmp_path / "catalog.json").read_text()))
    for proposal in proposals:
        assert isinstance(proposal.aspect, ASPECT_NAME_MAP[proposal.aspectName])
        assert proposal.aspect.validate()
        assert proposal.aspectName in KEY_ASPECTS[proposal.entityType].ASPECT_INFO["entityAspects"]
    for line in (tmp_path / demo.EVENTS).read_text().splitlines():
        assert EventEnvelope.from_json(line).event.validate()
