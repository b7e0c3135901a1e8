"""The cases that one pass works on, and their way back into the journal."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace

from cascade_action.journal import Journal, Transaction
from cascade_action.model.case import Case, Tracked
from cascade_action.model.incident import Incident, Moment, State
from cascade_action.model.schema import Schema

logger = logging.getLogger("datahub_actions.cascade")


class Docket:
    def __init__(self, journal: Journal, now: int, rehearsal: bool = False) -> None:
        self.journal = journal
        self._rehearsal = rehearsal
        self.now = now
        self._cases: dict[str, Case] = {}
        self._by_dataset: dict[str, list[Case]] = {}
        self._saved: dict[str, Case] = {}
        self._forgotten: set[str] = set()
        self._histories: set[str] = set()
        self._tracked: dict[str, Tracked] = {}
        self._tracked_saved: dict[str, Tracked] = {}
        self._moments: list[tuple[str, Moment]] = []

    def __iter__(self) -> Iterator[Case]:
        return iter(sorted(self._cases.values(), key=_seniority))

    def get(self, incident: str) -> Case | None:
        return self._cases.get(incident)

    def take(self, cases: Iterable[Case]) -> list[Case]:
        """Adds cases from the journal. One that is here already stays as it is."""
        taken = []
        for case in cases:
            if case.id not in self._cases and case.id not in self._forgotten:
                self._add(case)
                self._saved[case.id] = copy(case)
            if case.id in self._cases:
                taken.append(self._cases[case.id])
        return taken

    def recall(self, datasets: Iterable[str]) -> None:
        """Loads what `history` and `tracked` need, in one go."""
        missing = set(datasets) - self._histories
        self._histories |= missing
        self.take(self.journal.cases_on(missing))
        known = self.journal.tracked(missing)
        for urn in missing:
            self._tracked[urn] = known.get(urn) or Tracked(urn)
            self._tracked_saved[urn] = copy(self._tracked[urn])

    def history(self, dataset: str) -> list[Case]:
        """Every case on a dataset, the oldest first."""
        self.recall([dataset])
        return sorted(self._by_dataset.get(dataset, ()), key=_seniority)

    def tracked(self, dataset: str) -> Tracked:
        self.recall([dataset])
        return self._tracked[dataset]

    def open(self, dataset: str, time: int, before: Schema | None) -> Case:
        """`before` is None for the removal of a table whose columns Cascade never saw."""
        # Later than any other on the dataset, so that their order is known and their ids differ.
        opened = max([time, *(case.incident.opened + 1 for case in self.history(dataset))])
        case = Case(
            Incident(digest(dataset, opened), dataset, opened, opened, schemas=() if before is None else (before,)),
            last_event=time,
        )
        self._forgotten.discard(case.id)
        self._add(case)
        return case

    def forget(self, case: Case) -> None:
        del self._cases[case.id]
        self._by_dataset[case.dataset].remove(case)
        self._saved.pop(case.id, None)
        self._forgotten.add(case.id)

    def note(self, case: Case, text: str, is_write: bool = False) -> None:
        text = f"dry run: {text}" if is_write and self._rehearsal else text
        logger.info("[%s] %s", case.id, text)
        self._moments.append((case.id, Moment(self.now, text)))

    def enter(self, case: Case, state: State, reason: str = "") -> None:
        if state is not case.incident.state:
            self.note(case, f"{state}: {reason}" if reason else state)
        case.amend(state=state, reason=reason)

    def has_news(self, case: Case) -> bool:
        """Whether people would see a difference since it was last saved."""
        saved = self._saved.get(case.id)
        return saved is None or case.incident != replace(saved.incident, writeback=case.incident.writeback)

    def save(self) -> None:
        with self.journal.transaction() as transaction:
            self.save_in(transaction)

    def save_in(self, transaction: Transaction) -> None:
        changed = [case for case in self._cases.values() if case != self._saved.get(case.id)]
        for case in filter(self.has_news, changed):
            case.amend(updated=max(self.now, case.incident.updated))
        tracked = [dataset for urn, dataset in self._tracked.items() if dataset != self._tracked_saved[urn]]
        transaction.save_cases(changed)
        transaction.save_tracked(tracked)
        transaction.note(self._moments)
        transaction.forget_cases(self._forgotten)
        self._saved |= {case.id: copy(case) for case in changed}
        self._tracked_saved |= {dataset.urn: copy(dataset) for dataset in tracked}
        self._moments = []

    def _add(self, case: Case) -> None:
        self._cases[case.id] = case
        self._by_dataset.setdefault(case.dataset, []).append(case)


def digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode(errors="backslashreplace")).hexdigest()[:10]


def _seniority(case: Case) -> tuple[int, str]:
    return case.incident.opened, case.dataset
