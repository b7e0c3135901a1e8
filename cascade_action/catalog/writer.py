"""Writes incidents' records to the catalog in two phases, and reads them back.

A passport turns PENDING before anything else of its record changes, and VERIFIED only once all of it has been read
back. So a crash at any point leaves a passport that does not overstate, and the next call finishes the work.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from cascade_action.catalog.aspects import key_aspect
from cascade_action.catalog.columns import Moves, lineage_goals, transfer_goals
from cascade_action.catalog.documents import alarm_goal, custom_properties, document_goal, document_key, read_passport
from cascade_action.catalog.goals import AspectWriter, Goal, Key, PlannedWrite
from cascade_action.catalog.marks import definition_goals, mark_goals, mark_keys
from cascade_action.catalog.protocol import ABSENT, Catalog, Versioned
from cascade_action.errors import BadToken, Unavailable
from cascade_action.model.passport import CatalogRecord, Marks, Writeback, WritebackPhase
from cascade_action.model.urns import entity_type, short_name

__all__ = ["ensure_records", "read_passport"]

_WORDS = {
    "documentInfo": "the passport",
    "editableSchemaMetadata": "the column documentation of",
    "globalTags": "the tags of",
    "incidentInfo": "DataHub's incident",
    "propertyDefinition": "the structured property",
    "structuredProperties": "the structured properties of",
    "tagProperties": "the tag",
    "upstreamLineage": "the column lineage of",
}


def ensure_records(catalog: Catalog, records: Sequence[CatalogRecord]) -> dict[str, Writeback]:
    """Each record's writeback by incident id, with failures reported there. One that is up to date costs no write."""
    writer = _Writer(catalog, records)
    try:
        writer.run()
    except (Unavailable, BadToken) as error:
        retry_after = error.retry_after if isinstance(error, Unavailable) else None
        stopped = Writeback(WritebackPhase.PENDING, (str(error),), retry_after)
        return {record.passport.incident: stopped for record in records} | writer.results
    return writer.results


class _Job:
    """One record, and the aspects that must be right for it to be whole."""

    def __init__(self, record: CatalogRecord, document: Versioned) -> None:
        self.record = record
        self.document = document
        self.document_key = document_key(record.passport.incident)
        self.moves = Moves(record.moves, custom_properties(document.value))
        self.definitions = definition_goals(record.marks)
        self.alarms = [] if record.alarm is None else [alarm_goal(record.passport, record.alarm)]
        self.keys = {
            self.document_key,
            *self.moves.touched(),
            *(key for urn in record.marks for key in mark_keys(urn)),
            *(goal.key for goal in (*self.definitions, *self.alarms, *lineage_goals(record.moves))),
        }

    def passport(self, phase: WritebackPhase, *, moved: bool) -> Goal:
        return document_goal(self.record.passport, phase, self.moves.receipts() if moved else {})


class _Writer:
    def __init__(self, catalog: Catalog, records: Sequence[CatalogRecord]) -> None:
        self._aspects = AspectWriter(catalog)
        self._records = records
        self._marks: dict[str, Marks] = {urn: marks for record in records for urn, marks in record.marks.items()}
        self.results: dict[str, Writeback] = {}

    def run(self) -> None:
        aspects, jobs = self._aspects, self._jobs()
        definitions = aspects.plan(goal for job in jobs for goal in job.definitions)
        steps = self._plan_on_assets(self._asset_goals(jobs))
        jobs = self._unfinished(jobs, [*definitions, *steps, *self._plan_moves(jobs)])

        aspects.reach(job.passport(WritebackPhase.PENDING, moved=False) for job in jobs)
        aspects.carry_out(definitions)
        aspects.carry_out(self._with_definitions(steps))
        aspects.carry_out(self._plan_moves(jobs))  # planned again, now that it is known which passports can be written
        aspects.reach(map(self._final_passport, jobs))

        for job in jobs:
            problems = _describe_failures(self._failures_of(job))
            phase = WritebackPhase.PENDING if problems else WritebackPhase.VERIFIED
            self.results[job.record.passport.incident] = Writeback(phase, problems)

    def _jobs(self) -> list[_Job]:
        keys = [document_key(record.passport.incident) for record in self._records]
        found, absent = self._aspects.read(keys), Versioned(None, ABSENT)
        return [_Job(record, found.get(key, absent)) for record, key in zip(self._records, keys, strict=True)]

    def _asset_goals(self, jobs: Sequence[_Job]) -> list[Goal]:
        return [
            *(goal for urn, marks in self._marks.items() for goal in mark_goals(urn, marks)),
            *(goal for job in jobs for goal in job.alarms),
            *lineage_goals([move for job in jobs for move in job.record.moves]),
        ]

    def _plan_moves(self, jobs: Sequence[_Job]) -> list[PlannedWrite]:
        failures = self._aspects.failures
        transfers = [each for job in jobs for each in job.moves.transfers(remembered=job.document_key not in failures)]
        return self._plan_on_assets(transfer_goals(self._aspects, transfers))

    def _plan_on_assets(self, goals: Iterable[Goal]) -> list[PlannedWrite]:
        """Leaves out assets that do not exist, which a write would create, or bring back after a hard delete."""
        steps = self._aspects.plan(goals)
        doubted = {step.write.urn for step in steps if step.version == ABSENT and _is_asset(step.write.urn)}
        keys = self._aspects.read((urn, key_aspect(urn)) for urn in doubted)
        gone = {urn for (urn, _), key in keys.items() if key.value is None}
        return [step for step in steps if step.write.urn not in gone]

    def _unfinished(self, jobs: Sequence[_Job], steps: Sequence[PlannedWrite]) -> list[_Job]:
        wrong = {step.goal.key for step in steps}.union(self._aspects.failures)
        unfinished = []
        for job in jobs:
            if job.keys & wrong or job.passport(WritebackPhase.VERIFIED, moved=True).plan(job.document):
                unfinished.append(job)
            else:
                self.results[job.record.passport.incident] = Writeback(WritebackPhase.VERIFIED)
        return unfinished

    def _with_definitions(self, steps: list[PlannedWrite]) -> list[PlannedWrite]:
        """Leaves out values of properties that could not be defined, which old servers would store all the same."""
        if not any(name == "propertyDefinition" for _, name in self._aspects.failures):
            return steps
        undefined = {(urn, "structuredProperties") for urn, marks in self._marks.items() if marks.properties}
        return [step for step in steps if step.goal.key not in undefined]

    def _final_passport(self, job: _Job) -> Goal:
        failed = self._failures_of(job)
        phase = WritebackPhase.PENDING if failed else WritebackPhase.VERIFIED
        return job.passport(phase, moved=job.moves.touched().isdisjoint(failed))

    def _failures_of(self, job: _Job) -> dict[Key, str]:
        failures = self._aspects.failures
        return {key: failures[key] for key in sorted(job.keys & failures.keys())}


def _is_asset(urn: str) -> bool:
    """False for incidents and columns, which become entities only by being written to."""
    return entity_type(urn) not in ("incident", "schemaField")


def _describe_failures(failures: Mapping[Key, str]) -> tuple[str, ...]:
    """A line for each kind of aspect, however many assets it concerns."""
    by_name = defaultdict(list)
    for urn, name in failures:
        by_name[name].append(urn)
    return tuple(
        f"could not record {_WORDS.get(name, f'{name} of')} {short_name(first)}"
        f"{f' and {len(others)} more' if others else ''}: {failures[first, name]}"
        for name, (first, *others) in by_name.items()
    )
