"""Writes incidents' records to the catalog in two phases, and reads them back.

A passport turns PENDING before anything else of its record changes, and VERIFIED only once all of it has been read
back. So a crash at any point leaves a passport that does not overstate, and the next call finishes the work.

A mark that the server refuses on a downstream asset would keep it PENDING for ever, so the passport states it instead.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from cascade_action.catalog.aspects import key_aspect
from cascade_action.catalog.columns import Moves, lineage_goals, transfer_goals
from cascade_action.catalog.documents import (
    UNMARKED,
    alarm_goal,
    custom_properties,
    document_goal,
    document_key,
    filing_goals,
)
from cascade_action.catalog.goals import AspectWriter, Goal, Key, PlannedWrite
from cascade_action.catalog.marks import definition_goals, mark_goals, mark_keys
from cascade_action.catalog.protocol import ABSENT, Catalog, Versioned
from cascade_action.catalog.sibling_moves import SiblingMoves, schema_keys
from cascade_action.catalog.table_moves import TableCopy, copy_goals
from cascade_action.errors import BadToken, Unavailable
from cascade_action.model.passport import CatalogRecord, Marks, Writeback, WritebackPhase
from cascade_action.model.urns import entity_type, short_name

_WORDS = {
    **dict.fromkeys(("documentInfo", "documentSettings", "subTypes"), "the passport"),
    "editableDatasetProperties": "the description of",
    "editableSchemaMetadata": "the column documentation of",
    "globalTags": "the tags of",
    "glossaryTerms": "the terms of",
    "incidentInfo": "DataHub's incident",
    "ownership": "the owners of",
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

    def __init__(self, record: CatalogRecord, found: Mapping[Key, Versioned], aspects: AspectWriter) -> None:
        self.record = record
        self.document_key = document_key(record.passport.incident)
        self.document = found.get(self.document_key, Versioned(None, ABSENT))
        properties, on_siblings = custom_properties(self.document.value), SiblingMoves(record.moves, found)
        moves = [*record.moves, *on_siblings.moves]
        self.moves = Moves(moves, properties)
        unfinished = set(on_siblings.unfinished(self.moves.transfers(remembered=True)))
        self._moves_made = Moves([move for move in moves if move not in unfinished], properties).passport_properties()
        self.copy = TableCopy(record.table_move, properties)
        self.copy.read(aspects)
        self.unmarked = properties.get(UNMARKED, "")
        self.filing = filing_goals(record.passport.incident)
        self.downstream = {key for urn in record.marks if urn != record.passport.dataset for key in mark_keys(urn)}
        self.definitions = definition_goals(record.marks)
        seen_at = record.table_move.new if record.table_move else record.passport.dataset  # the old one is hidden
        self.alarms = [] if record.alarm is None else [alarm_goal(record.passport, seen_at, record.alarm)]
        self.keys = {
            self.document_key,
            *self.moves.touched(),
            *self.copy.keys,
            *schema_keys(record.moves),
            *(key for urn in record.marks for key in mark_keys(urn)),
            *(goal.key for goal in (*self.filing, *self.definitions, *self.alarms, *lineage_goals(record.moves))),
        }

    def passport(
        self, phase: WritebackPhase, *, moved: bool, unmarked: str = "", copied: Mapping[str, str] | None = None
    ) -> Goal:
        extras = {**(self._moves_made if moved else {}), **(copied or {}), **({UNMARKED: unmarked} if unmarked else {})}
        return document_goal(self.record.passport, phase, extras)

    def is_outdated(self, wrong: set[Key]) -> bool:
        """Whether the passport must turn PENDING. One that admits to refused marks stays while they are tried again."""
        promised = self.keys - self.downstream if self.unmarked else self.keys
        verified = self.passport(
            WritebackPhase.VERIFIED, moved=True, unmarked=self.unmarked, copied=self.copy.passport_properties(())
        )
        return bool(promised & wrong or verified.plan(self.document))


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
        wrong = {step.goal.key for step in (*definitions, *steps, *self._plan_moves(jobs))}.union(aspects.failures)
        outdated = [job for job in jobs if job.is_outdated(wrong)]
        jobs = self._finish_up_to_date(jobs, set(outdated))

        aspects.reach(job.passport(WritebackPhase.PENDING, moved=False) for job in outdated)
        aspects.reach(goal for job in outdated for goal in job.filing)
        aspects.carry_out(definitions)
        aspects.carry_out(self._with_definitions(steps))
        aspects.carry_out(self._plan_moves(jobs))  # planned again, now that it is known which passports can be written
        aspects.reach(self._copy_goals(jobs))
        aspects.reach(map(self._final_passport, jobs))

        for job in jobs:
            problems = _describe_failures(self._failures_of(job))
            self.results[job.record.passport.incident] = Writeback(self._phase(job), problems)

    def _jobs(self) -> list[_Job]:
        keys = [document_key(record.passport.incident) for record in self._records]
        found = self._aspects.read([*keys, *(key for record in self._records for key in schema_keys(record.moves))])
        return [_Job(record, found, self._aspects) for record in self._records]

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

    def _copy_goals(self, jobs: Sequence[_Job]) -> list[Goal]:
        failures = self._aspects.failures
        return copy_goals(
            [each for job in jobs for each in job.copy.merges(remembered=job.document_key not in failures)]
        )

    def _plan_on_assets(self, goals: Iterable[Goal]) -> list[PlannedWrite]:
        """Leaves out assets that do not exist, which a write would create, or bring back after a hard delete."""
        steps = self._aspects.plan(goals)
        doubted = {step.write.urn for step in steps if step.version == ABSENT and _is_asset(step.write.urn)}
        keys = self._aspects.read((urn, key_aspect(urn)) for urn in doubted)
        gone = {urn for (urn, _), key in keys.items() if key.value is None}
        return [step for step in steps if step.write.urn not in gone]

    def _finish_up_to_date(self, jobs: Sequence[_Job], outdated: set[_Job]) -> list[_Job]:
        """Notes the result of each job that needs no write, and returns the others."""
        unfinished = []
        for job in jobs:
            if job in outdated or job.unmarked:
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
        phase = self._phase(job)
        unmarked = _describe_unmarked(failed) if phase is WritebackPhase.VERIFIED else ""
        moved = job.moves.touched().isdisjoint(failed)
        return job.passport(phase, moved=moved, unmarked=unmarked, copied=job.copy.passport_properties(failed))

    def _phase(self, job: _Job) -> WritebackPhase:
        is_whole = self._failures_of(job).keys() <= job.downstream & self._aspects.refused
        return WritebackPhase.VERIFIED if is_whole else WritebackPhase.PENDING

    def _failures_of(self, job: _Job) -> dict[Key, str]:
        failures = self._aspects.failures
        return {key: failures[key] for key in sorted(job.keys & failures.keys())}


def _is_asset(urn: str) -> bool:
    """False for incidents and columns, which become entities only by being written to."""
    return entity_type(urn) not in ("incident", "schemaField")


def _describe_failures(failures: Mapping[Key, str]) -> tuple[str, ...]:
    """A line for each kind of aspect, however many assets it concerns."""
    by_words: dict[str, dict[str, str]] = defaultdict(dict)
    for (urn, name), reason in failures.items():
        by_words[_WORDS.get(name, f"{name} of")].setdefault(urn, reason)
    return tuple(
        f"could not record {words} {_first_of(list(reasons))}: {next(iter(reasons.values()))}"
        for words, reasons in by_words.items()
    )


def _describe_unmarked(refused: Iterable[Key]) -> str:
    """The passport's note on refused marks. It omits the server's reason, which may differ on each try."""
    urns = list(dict.fromkeys(urn for urn, _ in refused))
    return f"DataHub refused Cascade's marks on {_first_of(urns)}" if urns else ""


def _first_of(urns: Sequence[str]) -> str:
    return short_name(urns[0]) + (f" and {len(urns) - 1} more" if urns[1:] else "")
