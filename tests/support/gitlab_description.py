"""The extract of GitLab's OpenAPI description, with the corrections that its first lines list."""

import json
from functools import cache
from pathlib import Path

import yaml

from tests.support.openapi import Description

EXTRACT = Path(__file__).with_name("gitlab_openapi.yaml")
_MERGE_REQUESTS = ("APIEntitiesMergeRequest", "APIEntitiesMergeRequestBasic")
_NULLABLE = {
    **dict.fromkeys(_MERGE_REQUESTS, ("description", "sha", "source_project_id")),
    "APIEntitiesIssue": ("description", "moved_to_id"),
    "APIEntitiesCommitStatus": ("description",),
}


@cache
def description():
    """Its paths are those below `/api/v4`."""
    document = json.loads(json.dumps(yaml.safe_load(EXTRACT.read_text())))  # so that no two places share a value
    _correct_lists(document["paths"])
    _correct_fields({name: schema["properties"] for name, schema in document["components"]["schemas"].items()})
    paths = {path.removeprefix("/api/v4"): methods for path, methods in document["paths"].items()}
    return Description(document | {"paths": paths})


def _correct_lists(paths):
    for operation in (methods["get"] for methods in paths.values() if "get" in methods):
        if any(parameter["name"] == "per_page" for parameter in operation.get("parameters", ())):
            reply = operation["responses"]["200"]["content"]["application/json"]
            reply["schema"] = {"type": "array", "items": reply["schema"]}


def _correct_fields(fields):
    fields["APIEntitiesMember"]["access_level"] = {"type": "integer"}
    for entity in _MERGE_REQUESTS:
        fields[entity]["reviewers"] = {"type": "array", "items": fields[entity]["reviewers"]}
    for entity, names in _NULLABLE.items():
        for name in names:
            fields[entity][name]["nullable"] = True
