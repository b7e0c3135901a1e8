"""Turns each incident's flags into a phase and an inbox, and gives each repository's status a row of its own.

It works on plain JSON, so that it means the same whatever becomes of the code's types.
"""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from cascade_action.errors import CascadeError

revision = "0002"
down_revision = "0001"

Json = dict[str, Any]

_ENDS = ("harmless", "resolved", "cancelled")


def upgrade() -> None:
    statuses = op.create_table(
        "cascade_statuses",
        sa.Column("incident", sa.Text, primary_key=True),
        sa.Column("repo", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    for incident, case in _bodies("cascade_cases", "id"):
        try:
            for position, progress in enumerate(case["incident"].pop("progress")):
                body = _dumped(_status(progress, case))
                op.execute(
                    statuses.insert().values(incident=incident, repo=progress["repo"], position=position, body=body)
                )
            _rewrite("cascade_cases", "id", incident, _record(case))
        except KeyError as key:
            raise CascadeError(f"incident {incident} in the journal is damaged at {key}; nothing was changed") from None
    for urn, dataset in _bodies("cascade_datasets", "urn"):
        _rewrite("cascade_datasets", "urn", urn, dataset)


def _record(case: Json) -> Json:
    """Takes every key out of the case, so that one which is left over is noticed."""
    incident = case.pop("incident")
    shown = {"state": incident.pop("state"), "reason": incident.pop("reason")}
    phases = {
        "planned": incident.pop("announced"),
        "superseded": case.pop("superseded"),
        "active": case.pop("accepted"),
    }
    cancelled = {"state": "cancelled", "reason": case.pop("cancelled")}  # after a crash, `state` may lag behind it
    published = {"marked": case.pop("marked"), "moved": case.pop("moved"), "writeback": incident.pop("writeback")}
    record = {
        **_taken(incident, "id", "dataset", "opened", "updated", "impact", "risk"),
        **_taken(case, "dismissed", "alerted"),
        "phase": next((phase for phase, holds in phases.items() if holds), "new"),
        "closed": cancelled if cancelled["reason"] else shown if shown["state"] in _ENDS else None,
        "inbox": _inbox(case),
        "net": _taken(incident, "schemas", "changes", "answers", "platform")
        | _taken(case, "former_names", "last_event", "run_ids"),
        "derived": case.pop("echoes"),
        "error": "",
        "published": published if case.pop("published") else None,
        "schedule": _taken(case, "due", "failures") | {"rechecked": case.pop("second_look")},
        "shown": shown,
    }
    del case["exposed"], case["unverifiable"]  # the risk's assets say the first, and the statuses the second
    if case or incident:
        raise KeyError(next(iter(case or incident)))
    return record


def _inbox(case: Json) -> Json | None:
    reported = {"schemas": case.pop("pending"), "removed": case.pop("removed")}
    arrived, is_stale, hold, released = case.pop("heard"), case.pop("stale"), case.pop("hold"), case.pop("released")
    if arrived is not None or is_stale:
        return reported | {"arrived": arrived, "vouched_for": released, "hold": hold}
    return reported | {"reason": hold} if hold else None


def _status(progress: Json, case: Json) -> Json:
    stage, reason, pull = progress.pop("stage"), progress.pop("reason"), progress["pull_request"]
    is_merged = pull is not None and pull["state"] == "merged"
    status = progress | {"commit": progress["base"], "outcome": stage, "reason": reason, "error": "", "coverage": None}
    del status["base"]
    if stage == "blocked":  # which overwrote what was known; only a merge can be told without a new analysis
        is_repaired = is_merged and not progress["findings"]["leftovers"]
        status |= {"outcome": "mended" if is_repaired else None, "reason": "", "error": reason}
    return status | {
        "fingerprint": "",
        "adopted": is_merged or stage == "mended",
        "unverifiable": progress["repo"] in case["unverifiable"],
        "passed_on": list(_passed_on(progress, case)) if is_merged or stage != "mended" else [],  # not if by hand
    }


def _passed_on(progress: Json, case: Json) -> Iterator[Json]:
    """The repair's outputs, under the names that the impact has for their tables."""
    assets = (case["incident"]["impact"] or {}).get("assets", ())
    names = [asset["name"] for asset in assets if asset["repo"] == progress["repo"] and "." in asset["name"]]
    for output in progress["findings"]["outputs"]:
        for name in (name for name in names if f".{name}".lower().endswith(f".{output['table']}".lower())):
            yield output | {"table": name, "causes": [*output["causes"], f"repo:{progress['repo']}"]}


def _taken(source: Json, *keys: str) -> Json:
    return {key: source.pop(key) for key in keys}


def _bodies(table: str, key: str) -> Iterator[tuple[str, Json]]:
    """One at a time, since a year's incidents with their impact may not fit in memory."""
    connection, body = op.get_bind(), sa.text(f"select body from {table} where {key} = :name")
    for name in connection.scalars(sa.text(f"select {key} from {table}")).all():
        yield name, json.loads(connection.scalar(body, {"name": name}), object_hook=_without_retired_keys)


def _without_retired_keys(value: Json) -> Json:
    is_column = isinstance(value.get("nullable"), bool)
    return {key: each for key, each in value.items() if not (is_column and key == "family")}


def _rewrite(table: str, key: str, name: str, body: Json) -> None:
    op.execute(
        sa.text(f"update {table} set body = :body where {key} = :name").bindparams(body=_dumped(body), name=name)
    )


def _dumped(body: Json) -> str:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))
