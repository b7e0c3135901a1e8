"""Gives steps to Cascade as DataHub's events, and reads the changes of the incidents that it opens."""

import json
import tempfile
from pathlib import Path

from cascade_action.model.event import Event
from cascade_action.model.urns import DatasetKey, field_urn
from cascade_action.reconcile.intake import Intake
from tests.support.company import START
from tests.support.generated import GeneratedCompany


def detected(steps):
    """The changes that Cascade finds in each step. The tables of one file are one database and one ingestion run."""
    databases = {path: f"db{number}" for number, path in enumerate(dict.fromkeys(step.path for step in steps))}
    urns = [DatasetKey("postgres", f"{databases[step.path]}.{step.table}", "PROD").urn for step in steps]
    with tempfile.TemporaryDirectory() as folder:
        company, events = GeneratedCompany(Path(folder)), []
        for urn, step in zip(urns, steps, strict=True):
            before, after = _schema_metadata(urn, step.before), _schema_metadata(urn, step.after)
            company.aspects[urn, "schemaMetadata"] = before
            events.append(Event(urn, "schemaMetadata", "UPSERT", START, json.dumps(after), json.dumps(before)))
        with company.running() as cascade:
            reconciler = cascade.reconciler
            intake = Intake(reconciler.config, reconciler.journal, cascade.catalog, since=0)
            for event in events:
                intake.receive(event, START)
            reconciler.drain(START)
            changes = {incident.dataset: incident.changes for incident in reconciler.journal.incidents()}
    return [changes.get(urn, ()) for urn in urns]


def _schema_metadata(urn, table):
    fields = [
        {
            "fieldPath": column.name,
            "type": {"type": {}},
            "nativeDataType": column.type,
            "nullable": column.nullable,
            "isPartOfKey": column.key,
            "description": column.comment,
        }
        for column in table.columns
    ]
    keys = [
        {"name": name, "sourceFields": [field_urn(urn, table.names[number]) for number in numbers]}
        for name, numbers in table.foreign_keys.items()
    ]
    return {"schemaName": "table", "fields": fields, "foreignKeys": keys}
