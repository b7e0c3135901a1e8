"""Serves the journal's requests on threads, each under its repository's claim. Every process has one."""

import threading
import time
from dataclasses import replace
from uuid import uuid4

from cascade_action.journal import RequestState, pack, unpack
from cascade_action.reconcile.capacity import Job, has_room, host_of
from cascade_action.reconcile.patience import Patience
from cascade_action.reconcile.repairs import CachedRepairs
from cascade_action.reconcile.repository import RepoReconciler
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.tasks import TaskRequest
from cascade_action.util import clock
from cascade_action.util.clock import MINUTE

_FRESH = MINUTE


def is_stale(state: RequestState) -> bool:
    """Whether a request has lain so long, as over a restart, that a pass should look again first."""
    return clock.now() - state.time > _FRESH


class RepoWorkers:
    def __init__(self, services: Services, patience: Patience) -> None:
        self.process = uuid4().hex
        self.lent: dict[str, CachedRepairs] = {}  # by request
        self._services, self._journal, self._patience = services, services.journal, patience
        self._repos = {repo.name: repo for repo in services.repos}
        self._lock = threading.Lock()
        self._threads: dict[str, tuple[Job, threading.Thread]] = {}  # by repository
        self._has_responded = threading.Event()
        self._faults: list[BaseException] = []
        self.is_stopping = False

    def poll(self) -> dict[str, RequestState]:
        """Takes up what waits, as far as there is room, and returns all requests. Raises what ended a thread."""
        states = {repo: each for repo, each in self._journal.requests.states().items() if repo in self._repos}
        with self._lock:
            if self._faults:
                raise self._faults.pop()
            for state in filter(self._may_serve, states.values()):
                job = Job(state.kind, host_of(self._repos[state.repo].config.url), time.monotonic())
                if state.repo not in self._threads and self._has_room(job):
                    thread = threading.Thread(target=self._run, args=[state], name=f"cascade-{state.repo}", daemon=True)
                    self._threads[state.repo] = job, thread
                    thread.start()
        return states

    def wait(self, seconds: float) -> None:
        """Until one of this process's workers responds, or else that long."""
        self._has_responded.wait(seconds)
        self._has_responded.clear()

    def is_at_work(self, repo: str) -> bool:
        """Whether any process is. A request that was started while none is has lost its worker."""
        if repo in self._threads:
            return True
        with self._journal.claim(wait=False, repo=repo) as claimed:
            return not claimed

    def stop(self, seconds: float) -> bool:
        """Takes up no more. Returns whether the threads have ended."""
        with self._lock:
            self.is_stopping, threads = True, [thread for _, thread in self._threads.values()]
        for thread in threads:
            thread.join(seconds / len(threads))
        return not any(thread.is_alive() for thread in threads)

    def _has_room(self, job: Job) -> bool:
        running = (each for each, _ in self._threads.values())
        return has_room(job, running, self._services.config.parallel_repos, self._patience.in_a_hurry)

    def _may_serve(self, state: RequestState) -> bool:
        is_ours = state.version == self._services.repairs.version and state.process in ("", self.process)
        return is_ours and not (state.started or is_stale(state) or self.is_stopping)

    def _run(self, state: RequestState) -> None:
        has_responded = False
        try:
            has_responded = self._serve(state)
        except BaseException as fault:  # noqa: BLE001 - `poll` raises it; a task's own is in its response
            self._faults.append(fault)
        with self._lock:
            del self._threads[state.repo]
        if has_responded or self._faults:
            self._has_responded.set()

    def _serve(self, state: RequestState) -> bool:
        with self._journal.claim(wait=False, repo=state.repo) as claimed:
            if not claimed or (body := self._journal.requests.start(state.id)) is None:
                return False
            reconciler = RepoReconciler(self._repos[state.repo], self._services, unpack(TaskRequest, body))
            started, response = time.monotonic(), reconciler.run(self.lent.pop(state.id, None))
            self._journal.requests.respond(state.id, pack(replace(response, seconds=time.monotonic() - started)))
            return True
