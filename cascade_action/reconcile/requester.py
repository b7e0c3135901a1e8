"""Posts a pass's tasks, and waits for their responses, but not for long."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from uuid import uuid4

from cascade_action.journal import RequestState, pack, unpack
from cascade_action.reconcile.patience import Durations, Patience
from cascade_action.reconcile.repairs import CachedRepairs
from cascade_action.reconcile.repo_workers import RepoWorkers, is_stale
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import Ending, Fetch, Response, Task, TaskRequest
from cascade_action.util import clock

_POLL = 0.25  # seconds, for the responses of other processes; its own workers wake it


class Requester:
    def __init__(self, services: Services, workers: RepoWorkers, patience: Patience) -> None:
        self._patience, self._durations = patience, Durations(patience)
        self._delays: Callable[[Task], bool] = _delays_nothing
        self._services, self._requests, self._workers = services, services.journal.requests, workers

    @contextmanager
    def hurrying(self, delays: Callable[[Task], bool]) -> Iterator[None]:
        """Within this, it gives up sooner on a task for as long as that `delays` other work."""
        earlier, self._delays = self._delays, delays
        try:
            yield
        finally:
            self._delays = earlier

    def unhurried(self) -> AbstractContextManager[None]:
        return self.hurrying(_delays_nothing)

    def ask(self, tasks: Mapping[str, Task], now: int, lent: Mapping[str, CachedRepairs] = {}) -> dict[str, Response]:
        """The responses that came in time, by repository. Call it only with the incidents' claim."""
        if not tasks:
            return {}
        posted = {repo: self._state(repo, task) for repo, task in tasks.items()}
        self._workers.lent = {posted[repo].id: each for repo, each in lent.items() if repo in posted}
        try:
            self._requests.post({posted[repo]: pack(TaskRequest(now, task)) for repo, task in tasks.items()})
            answered = self._answered(posted, tasks)
        finally:
            self._workers.lent = {}
        return self._responses(posted, answered)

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
        version = self._services.repairs.version
        foreign = self._requests.responses([state.id for state in states.values() if state.version != version])
        late = self._responses(states, [state.id for state in states.values() if state.version == version])
        late |= dict.fromkeys(foreign, interrupted)
        return late, states.keys() - late.keys()

    def _state(self, repo: str, task: Task) -> RequestState:
        # The pass needs the fetched files itself, and a dry run's branches are files in one `state_dir`.
        process = self._workers.process if isinstance(task, Fetch) or self._services.dry_run else ""
        return RequestState(
            repo, uuid4().hex, type(task).__name__, self._services.repairs.version, process, clock.now()
        )

    def _answered(self, posted: Mapping[str, RequestState], tasks: Mapping[str, Task]) -> list[str]:
        """The ids of the requests that were answered in time."""
        requests, answered, last_heard = {state.id for state in posted.values()}, list[str](), time.monotonic()
        while not self._workers.is_stopping:
            states = [state for state in self._workers.poll().values() if state.id in requests]
            if sum(state.answered for state in states) > len(answered):
                answered, last_heard = [state.id for state in states if state.answered], time.monotonic()
            awaited = {state.repo: tasks[state.repo] for state in states if not state.answered}
            if not awaited or self._has_waited_enough(awaited, time.monotonic() - last_heard):
                break
            self._workers.wait(_POLL)
        return answered

    def _has_waited_enough(self, awaited: Mapping[str, Task], silence: float) -> bool:
        if silence > max(map(self._patience.with_task, awaited.values())):
            return True
        has_others = len(awaited) < len(self._services.repos)
        return has_others and self._durations.are_overdue(awaited, silence) and any(map(self._delays, awaited.values()))

    def _responses(self, states: Mapping[str, RequestState], requests: Collection[str]) -> dict[str, Response]:
        responses = {repo: unpack(Response, body) for repo, body in self._requests.responses(requests).items()}
        for repo, response in responses.items():
            self._durations.note(repo, states[repo].kind, response)
        return responses

    def _has_ended(self, state: RequestState) -> bool:
        return state.answered or (not self._workers.is_at_work(state.repo) if state.started else is_stale(state))


def _delays_nothing(_: Task) -> bool:
    return False
