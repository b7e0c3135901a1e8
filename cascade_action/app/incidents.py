"""Reading and answering incidents: `status`, `explain`, `decide` and `undo`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from cascade_action.app import runs, wiring
from cascade_action.catalog.documents import read_passport
from cascade_action.config.pipeline_file import PipelineFile
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError, Failures
from cascade_action.journal import Reject
from cascade_action.lifecycle.decisions import checked_decision
from cascade_action.model.change import Change
from cascade_action.model.incident import Incident, Moment
from cascade_action.model.record import HumanDecision, Verb
from cascade_action.report.audit import Audit, audit
from cascade_action.util.user import user_name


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


def decide(config: Config, id_prefixes: Sequence[str], verb: Verb, answers: Sequence[Change]) -> list[str]:
    """Leaves one decision about each incident for the next pass, or none if any is refused. Returns their whole ids."""
    pairs = [(each.column, each.to) for each in answers if not each.expression]
    expressions = [(each.column, each.expression) for each in answers if each.expression]
    decisions, refusals = {}, Failures()
    with closing(wiring.open_journal(config)) as journal:
        for prefix in id_prefixes:
            with refusals.boundary(prefix):
                decision = checked_decision(journal.find(prefix), verb, pairs, expressions)
                decisions[decision.incident] = replace(decision, author=user_name()) if expressions else decision
        if refusals and len(id_prefixes) == 1:
            raise refusals[id_prefixes[0]]
        if refusals:
            problems = (f"{prefix}: {refusal}" for prefix, refusal in refusals.items())
            raise CascadeError("\n".join(("nothing was noted for any of these incidents", *problems)))
        journal.add_decision(*decisions.values())
        return list(decisions)


def undo(pipeline: PipelineFile, id_prefix: str) -> Incident:
    with closing(wiring.open_journal(pipeline.config)) as journal:
        incident = journal.find(id_prefix).id
        journal.add_decision(HumanDecision(incident, Verb.UNDO))
        runs.sync(pipeline)
        return journal.find(incident).incident
