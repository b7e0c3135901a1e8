"""Posts a pass's tasks, and waits for their responses, but not for long."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from uuid import uuid4

from cascade_action.journal import RequestState, pack, unpack
from cascade_action.reconcile.repairs import CachedRepairs
from cascade_action.reconcile.repo_workers import RepoWorkers, is_stale
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import Analyse, Ending, Fetch, Propose, Response, Task, TaskRequest
from cascade_action.util import clock

_POLL = 0.25  # seconds, for the responses of other processes; its own workers wake it


@dataclass(frozen=True)
class Patience:
    """Seconds without any response, after which a pass goes on. A response that comes later starts another pass."""

    fetch: float = 10  # also for reading the merged commits
    analyse: float = 30
    propose: float = 10

    def with_task(self, task: Task) -> float:
        return self.analyse if isinstance(task, Analyse) else self.propose if isinstance(task, Propose) else self.fetch


class Requester:
    def __init__(self, services: Services, workers: RepoWorkers, patience: Patience) -> None:
        self._patience = patience
        self._services, self._requests, self._workers = services, services.journal.requests, workers

    def ask(self, tasks: Mapping[str, Task], now: int, lent: Mapping[str, CachedRepairs] = {}) -> dict[str, Response]:
        """The responses that came in time, by repository. Call it only with the incidents' claim."""
        if not tasks:
            return {}
        posted = {repo: self._state(repo, task) for repo, task in tasks.items()}
        self._workers.lent = {posted[repo].id: each for repo, each in lent.items() if repo in posted}
        try:
            self._requests.post({posted[repo]: pack(TaskRequest(now, task)) for repo, task in tasks.items()})
            patience = max(map(self._patience.with_task, tasks.values()))
            answered = self._answered({state.id for state in posted.values()}, patience)
        finally:
            self._workers.lent = {}
        return {repo: unpack(Response, body) for repo, body in self._requests.responses(answered).items()}

    def has_news(self, repos: Collection[str] | None = None) -> bool:
        """Whether an earlier pass's request to any of these repositories has ended, in whatever way."""
        states = self._workers.poll()
        asked = states if repos is None else repos
        return any(repo not in states or self._has_ended(states[repo]) for repo in asked)

    def wait_for_any(self, repos: Collection[str]) -> None:
        while not self.has_news(repos):
            self._workers.wait(_POLL)

    def collect(self) -> tuple[dict[str, Response], set[str]]:
        """Takes over from earlier passes: their late responses, and the repositories that are still at work."""
        interrupted, states = Response(Ending.INTERRUPTED), self._requests.states()
        for state in (each for each in states.values() if not each.answered):
            if not (state.started and self._workers.is_at_work(state.repo)):
                self._requests.end(state, pack(interrupted))
        late = {
            repo: unpack(Response, body) if states[repo].version == self._services.repairs.version else interrupted
            for repo, body in self._requests.responses([state.id for state in states.values()]).items()
        }
        return late, states.keys() - late.keys()

    def _state(self, repo: str, task: Task) -> RequestState:
        # The pass needs the fetched files itself, and a dry run's branches are files in one `state_dir`.
        process = self._workers.process if isinstance(task, Fetch) or self._services.dry_run else ""
        return RequestState(
            repo, uuid4().hex, type(task).__name__, self._services.repairs.version, process, clock.now()
        )

    def _answered(self, requests: Collection[str], patience: float) -> list[str]:
        answered, deadline = list[str](), time.monotonic() + patience
        while not self._workers.is_stopping:
            states = [state for state in self._workers.poll().values() if state.id in requests]
            if sum(state.answered for state in states) > len(answered):
                answered, deadline = [state.id for state in states if state.answered], time.monotonic() + patience
            if len(answered) == len(states) or time.monotonic() > deadline:
                break
            self._workers.wait(_POLL)
        return answered

    def _has_ended(self, state: RequestState) -> bool:
        return state.answered or (not self._workers.is_at_work(state.repo) if state.started else is_stale(state))
