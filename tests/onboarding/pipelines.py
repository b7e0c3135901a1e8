"""Pipelines for tests, whose every address is on loopback."""

from pathlib import Path

import yaml
from click.testing import CliRunner

from cascade_action.app.recording import MCL
from cascade_action.cli import main
from cascade_action.model.urns import DatasetKey

ORDERS = DatasetKey("snowflake", "wh.raw.orders", "PROD").urn
# For tests that load a pipeline and connect to nothing.
VARIABLES = {
    "KAFKA_BOOTSTRAP_SERVER": "kafka.invalid:9092",
    "SCHEMA_REGISTRY_URL": "http://registry.invalid",
    "DATAHUB_GMS_URL": "http://datahub.invalid",
    "GITHUB_TOKEN": "token",
    "CASCADE_JOURNAL_URL": "postgresql://journal.invalid/cascade",
}


def cascade(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def filters(*predicates):
    return [{"type": "event_type", "config": {"filter": {MCL: {"event": list(predicates)} if predicates else None}}}]


def safe(source, **config):
    return {
        "name": "cascade",
        "source": source,
        "filters": filters({"entityType": "dataset", "aspectName": ["schemaMetadata", "status", "datasetKey"]}),
        "options": {"failure_mode": "THROW"},
        "action": {"type": "cascade", "config": config},
    }


def save(pipeline, name="cascade.yaml", encoding="utf-8"):
    Path(name).write_text(yaml.safe_dump(pipeline), encoding)
    return Path(name)
