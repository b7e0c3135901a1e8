"""The writes of a claim's holder."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from cascade_action.journal import shared_diffs, tables
from cascade_action.journal.database import Database
from cascade_action.journal.formats import dump, load
from cascade_action.journal.rows import OPEN_STATES, chunks, plain, with_due
from cascade_action.journal.turnover import signature, waking
from cascade_action.model.comment import CommentLog
from cascade_action.model.incident import Moment
from cascade_action.model.proposal import Outage, Proposal
from cascade_action.model.record import HumanDecision, IncidentRecord, RepoStatus, TrackedDataset

_REJECTS_KEPT = 1000


class Transaction:
    """Writes that stand or fall together."""

    def __init__(self, database: Database, connection: sa.Connection) -> None:
        self._database = database
        self._connection = connection

    def save_records(self, records: Collection[IncidentRecord], saved: Mapping[str, IncidentRecord] = {}) -> None:
        """Writes only what differs from `saved`, which is how the journal has them now."""
        whole, due = [], []
        for record in records:
            was = saved.get(record.id)
            if was is None or replace(with_due(was, record.schedule.due), repos=record.repos) != record:
                whole.append(_record_row(record))
            elif was.schedule != record.schedule:
                due.append({"incident": record.id, "due": record.schedule.due})
        self._upsert(tables.records, whole)
        if due:
            own_row = tables.records.c.id == sa.bindparam("incident")
            self._connection.execute(tables.records.update().where(own_row), due)
        self._save_statuses(records, saved)

    def _save_statuses(self, records: Collection[IncidentRecord], saved: Mapping[str, IncidentRecord]) -> None:
        diffs: dict[str, bytes] = {}
        known = {each.id: was.repos for each in records if (was := saved.get(each.id)) and _repos(was) == _repos(each)}
        self._delete(tables.statuses.c.incident, [record.id for record in records if record.id not in known])
        rows = [
            {"incident": record.id, "repo": status.repo, "position": position}
            | {"body": dump(shared_diffs.with_references(status, diffs))}
            for record in records
            for position, status in enumerate(record.repos)
            if record.id not in known or known[record.id][position] != status
        ]
        self._upsert(tables.statuses, rows)
        self._upsert(tables.diffs, [{"digest": digest, "body": body} for digest, body in diffs.items()])

    def save_tracked(self, datasets: Iterable[TrackedDataset]) -> None:
        self._upsert(tables.datasets, [_dataset_row(dataset) for dataset in datasets])

    def wake_removals(self, new: Collection[TrackedDataset], window: int, due: int) -> None:
        """Has the recent removals looked at by `due`, if one of these new datasets may be their successor."""
        if new:
            self._connection.execute(waking(new, window, due))

    def save_proposals(self, proposals: Iterable[Proposal]) -> None:
        self._upsert(tables.proposals, [_proposal_row(proposal) for proposal in proposals])

    def save_outage(self, outage: Outage) -> None:
        self._upsert(tables.outages, [{"repo": outage.repo, "body": dump(outage)}])

    def save_comment_log(self, log: CommentLog, decisions: Sequence[HumanDecision]) -> None:
        """With the decisions that were just read, so that a crash neither loses nor repeats one."""
        self._upsert(tables.comments, [{"repo": log.repo, "body": dump(log)}])
        if decisions:
            self._connection.execute(tables.decisions.insert(), [{"body": dump(each)} for each in decisions])

    def note(self, moments: Sequence[tuple[str, Moment]]) -> None:
        if moments:
            rows = [
                {"incident": incident, "time": moment.time, "text": plain(moment.text)} for incident, moment in moments
            ]
            self._connection.execute(tables.timeline.insert(), rows)

    def end_outages(self, repos: Collection[str]) -> None:
        self._delete(tables.outages.c.repo, repos)

    def forget_responses(self, but_of: Collection[str]) -> None:
        """Those of all other repositories."""
        columns = tables.requests.c
        self._connection.execute(tables.requests.delete().where(columns.answered, columns.repo.not_in(but_of)))

    def forget_arrivals(self, ids: Collection[int]) -> None:
        self._delete(tables.events.c.id, ids)

    def forget_decisions(self, ids: Collection[int]) -> None:
        self._delete(tables.decisions.c.id, ids)

    def forget_records(self, ids: Collection[str]) -> None:
        self._delete(tables.records.c.id, ids)
        self._delete(tables.statuses.c.incident, ids)
        self._delete(tables.timeline.c.incident, ids)

    def prune(self, closed_before: int) -> None:
        """Forgets old closed incidents with their branches. Their passports stay in the catalog."""
        records, proposals, rejects = tables.records.c, tables.proposals.c, tables.rejects.c
        closed = records.state.not_in(OPEN_STATES) & records.due.is_(None) & (records.updated < closed_before)
        self.forget_records(self._connection.scalars(sa.select(records.id).where(closed)).all())
        orphaned = proposals.finished & proposals.first_incident.not_in(sa.select(records.id))
        self._connection.execute(tables.proposals.delete().where(orphaned))
        self._prune_diffs()
        newest = sa.select(rejects.digest).order_by(rejects.time.desc()).limit(_REJECTS_KEPT)
        self._connection.execute(tables.rejects.delete().where(rejects.digest.not_in(newest)))

    def _prune_diffs(self) -> None:
        body = tables.statuses.c.body
        referring = self._connection.scalars(sa.select(body).where(body.contains(shared_diffs.MARK)))
        used = shared_diffs.references(load(RepoStatus, each) for each in referring)
        self._delete(tables.diffs.c.digest, set(self._connection.scalars(sa.select(tables.diffs.c.digest))) - used)

    def _upsert(self, table: sa.Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._connection.execute(self._database.upsert(table), rows)

    def _delete(self, key: Any, values: Collection[Any]) -> None:
        for chunk in chunks(values):
            self._connection.execute(key.table.delete().where(key.in_(chunk)))


def _repos(record: IncidentRecord) -> list[str]:
    return [status.repo for status in record.repos]


def _dataset_row(dataset: TrackedDataset) -> dict[str, Any]:
    came, went = (None, dataset.presence.went or None) if dataset.removed else (dataset.presence.came or None, None)
    row = {"came": came, "went": went, "signature": signature(dataset.schema) if came or went else None}
    return row | {"urn": dataset.urn, "body": dump(dataset)}


def _record_row(record: IncidentRecord) -> dict[str, Any]:
    row = {name: getattr(record, name) for name in ("id", "dataset", "opened", "updated")}
    return row | {
        "state": record.shown.state.value,
        "heard": record.arrived,
        "due": record.schedule.due,
        "body": dump(record),
    }


def _proposal_row(proposal: Proposal) -> dict[str, Any]:
    row = {name: getattr(proposal, name) for name in ("repo", "branch", "finished")}
    return row | {"rehearsal": proposal.dry_run, "first_incident": (*proposal.incidents, "")[0], "body": dump(proposal)}
