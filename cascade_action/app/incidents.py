"""Reading and answering incidents: `status`, `explain`, `decide` and `undo`."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from cascade_action.app import runs, wiring
from cascade_action.catalog.writer import read_passport
from cascade_action.config.pipeline_file import PipelineFile
from cascade_action.config.settings import Config
from cascade_action.journal import Reject
from cascade_action.lifecycle.decisions import checked_decision
from cascade_action.model.change import Change
from cascade_action.model.incident import Incident, Moment
from cascade_action.model.record import HumanDecision, Verb
from cascade_action.report.audit import Audit, audit


class JournalStatus(NamedTuple):
    incidents: list[Incident]
    heartbeat: int | None
    rejects: list[Reject]


def status(config: Config) -> JournalStatus:
    with closing(wiring.open_journal(config)) as journal:
        return JournalStatus(journal.incidents(), journal.heartbeat(), journal.rejects())


def explain(pipeline: PipelineFile, id_prefix: str) -> tuple[Incident, list[Moment], Audit]:
    with closing(wiring.open_journal(pipeline.config)) as journal:
        incident = journal.find(id_prefix.strip()).incident
        return incident, journal.timeline(incident.id), audit_passport(pipeline, incident)


def audit_passport(pipeline: PipelineFile, incident: Incident) -> Audit:
    return audit(incident, lambda: read_passport(wiring.open_real_catalog(pipeline), incident.id), pipeline.config)


def decide(config: Config, id_prefix: str, verb: Verb, answers: Sequence[Change]) -> str:
    """Leaves a decision for the next pass, and returns the incident's whole id."""
    with closing(wiring.open_journal(config)) as journal:
        decision = checked_decision(journal.find(id_prefix), verb, [(each.column, each.to) for each in answers])
        journal.add_decision(decision)
        return decision.incident


def undo(pipeline: PipelineFile, id_prefix: str) -> Incident:
    with closing(wiring.open_journal(pipeline.config)) as journal:
        incident = journal.find(id_prefix).id
        journal.add_decision(HumanDecision(incident, Verb.UNDO))
        runs.sync(pipeline)
        return journal.find(incident).incident
