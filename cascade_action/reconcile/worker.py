"""Runs passes: on a thread beside the daemon, or on demand for `replay` and `sync`."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial

from cascade_action.analysis.cache import RepairCache
from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.errors import Unavailable
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.impact import load_rules
from cascade_action.journal import Journal
from cascade_action.language_model import suggester
from cascade_action.lifecycle import schedule
from cascade_action.reconcile.comments import CommentReconciler
from cascade_action.reconcile.inbox import fold_drift, fold_events
from cascade_action.reconcile.loaders import fold_declared
from cascade_action.reconcile.patience import Patience
from cascade_action.reconcile.repo_workers import RepoWorkers
from cascade_action.reconcile.requester import Requester
from cascade_action.reconcile.services import Services
from cascade_action.reconcile.steps import run_pass
from cascade_action.reconcile.tasks import Fetch, Task
from cascade_action.util import clock, metrics
from cascade_action.util.clock import DAY, HOUR, MINUTE, SECOND

logger = logging.getLogger("datahub_actions.cascade")

HEARTBEAT = 15 * SECOND
_LONGEST_SILENCE, _LONGEST_PASS = 2 * MINUTE, HOUR  # of a healthy daemon
_POLL = 0.5  # seconds
_JOURNAL_RETRY = 5.0
_GRACE = 15.0  # for a pass to end on shutdown; cutting it short loses nothing


class Reconciler:
    def __init__(self, config: Config, journal: Journal, catalog: Catalog, patience: Patience | None = None) -> None:
        load_rules(config.risk_rules)  # so that a bad file is refused at the start
        repos = [HostedRepo(repo, config, journal.forge_writes) for repo in config.repos]
        self._services = Services(config, journal, catalog, repos, RepairCache(journal, config), suggester(config))
        self._patience = patience or Patience()
        self.repo_workers = RepoWorkers(self._services, self._patience)
        self._requester = Requester(self._services, self.repo_workers, self._patience)
        hosted = (repo for repo in config.repos if repo.forge.type != "local" and not self._services.dry_run)
        self.comments = [CommentReconciler(repo, self._services) for repo in hosted]
        self.config = config
        self.journal = journal

    def step(self, now: int) -> None:
        """Does what is due at `now`, unless another process is at it already. It does not wait for slow work."""
        with self.journal.claim(wait=False) as claimed:
            if claimed:
                self._fold(now)
                due, is_urgent = self.journal.first_due(), self._has_urgent_work(now)
                if is_urgent or (due is not None and due <= now) or self._requester.has_news():
                    with self._requester.hurrying(partial(self._delays_urgent_work, is_urgent)):
                        self._pass(now)

    def settle(self, now: int) -> None:
        """Works only on what has settled by `now`: a replayed month has no use for its timers."""
        busy = set[str]()
        with self.journal.claim(wait=True):
            self._fold(now)
            while self._has_settled(now):
                busy = self._pass(now)
        self._follow_up(busy, now)

    def drain(self, now: int) -> None:
        """Settles and tries everything, once. What is blocked stays so: this ends rather than wait."""
        with self._with_comments(now):
            with self.journal.claim(wait=True):
                while self.journal.arrivals(1):
                    self._fold(now)
                now = max(now, (self.journal.unsettled_span() or (0, 0))[1] + schedule.settle_time(self.config))
                busy = self._pass(now, everything=True)
                while self.journal.unsettled_span():
                    busy = self._pass(now)
            self._follow_up(busy, now)

    def sync(self, now: int) -> None:
        with self._with_comments(now):
            with self.journal.claim(wait=True):
                self._maintain(now)
                busy = self._pass(now, everything=True)
            self._follow_up(busy, now)

    def maintain(self, now: int) -> None:
        with self.journal.claim(wait=False) as claimed:
            if claimed:
                self._maintain(now)

    def _pass(self, now: int, everything: bool = False) -> set[str]:
        return run_pass(self._services, self._requester, now, everything)

    @contextmanager
    def _with_comments(self, now: int) -> Iterator[None]:
        """Reads the commands before the work and updates the issues after it, as the daemon's threads would."""
        with ThreadPoolExecutor(self.config.parallel_repos) as pool:
            reading = [pool.submit(each.read) for each in self.comments]
            wait(reading, self._patience.fetch)
            yield
            for each in reading:
                each.result()
            if self.comments and self.journal.decisions():  # from a forge that was slow
                with self.journal.claim(wait=True):
                    busy = self._pass(now)
                self._follow_up(busy, now)
            list(pool.map(CommentReconciler.update_issue, self.comments))

    def _follow_up(self, busy: set[str], now: int) -> None:
        """Sees slow repositories through. It waits without the claim, so that a daemon can work meanwhile."""
        while busy:
            self._requester.wait_for_any(busy)
            with self.journal.claim(wait=True):
                busy = self._pass(now)

    def _maintain(self, now: int) -> None:
        self._fold(now)  # first, or a change whose event is waiting would pass for a lost one
        with self.journal.transaction() as transaction:
            transaction.prune(closed_before=now - round(self.config.retention_days * DAY))
        fold_drift(self.journal, self._services.catalog, now, self.config.watches)
        fold_declared(self.journal, self.config, now)

    def _fold(self, now: int) -> None:
        fold_events(self.journal, now, schedule.settle_time(self.config))

    def _has_urgent_work(self, now: int) -> bool:
        """Whether a change that has settled, or a person's decision, waits for a pass."""
        has_arrived = schedule.has_settled(self.journal.arrival_span(), now, self.config)
        return has_arrived or self._has_settled(now) or bool(self.journal.decisions())

    def _delays_urgent_work(self, is_pass_urgent: bool, task: Task) -> bool:
        """The rest of a pass waits for its fetches, but no pull request waits for another repository's."""
        return (is_pass_urgent and isinstance(task, Fetch)) or self._has_urgent_work(clock.now())

    def _has_settled(self, now: int) -> bool:
        return schedule.has_settled(self.journal.unsettled_span(), now, self.config)


class Worker:
    """The daemon's threads: for passes, requests to repositories, each one's comments, and a sign of life."""

    def __init__(self, reconciler: Reconciler, on_death: Callable[[], None]) -> None:
        self._reconciler = reconciler
        self._on_death = on_death
        self._stopping = threading.Event()
        self._last_beat = self._last_round = clock.now()
        self._next_maintenance = clock.now() + HOUR
        self._readers = threading.Semaphore(reconciler.config.parallel_repos)
        self._threads = [
            self._thread("worker", self._work, _POLL),
            self._thread("repositories", reconciler.repo_workers.poll, _POLL),
            self._thread("pulse", self._pulse, HEARTBEAT / SECOND),
            *(
                self._thread(f"comments-{each.name}", partial(self._comments, each), reconciler.config.comment_seconds)
                for each in reconciler.comments
            ),
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> bool:
        """Returns whether the threads have ended."""
        self._stopping.set()
        have_ended = self._reconciler.repo_workers.stop(_GRACE)
        for thread in self._threads:
            thread.join(_GRACE)
        return have_ended and not any(thread.is_alive() for thread in self._threads)

    def problem(self) -> str:
        """Why a restart may help; empty if none would. An outage of DataHub or a forge is no such reason."""
        if (silence := clock.now() - self._last_beat) > _LONGEST_SILENCE:
            return f"the journal has not been reached for {silence // MINUTE} minutes"
        if (duration := clock.now() - self._last_round) > _LONGEST_PASS:
            return f"one pass has gone on for {duration // MINUTE} minutes"
        return ""

    def _thread(self, name: str, task: Callable[[], object], pause: float) -> threading.Thread:
        # A daemon thread, because the framework does not always call `close`, and would then never exit.
        return threading.Thread(target=self._repeat, args=(task, pause), name=f"cascade-{name}", daemon=True)

    def _repeat(self, task: Callable[[], object], pause: float) -> None:
        while not self._stopping.is_set():
            try:
                task()
                self._stopping.wait(pause)
            except (Unavailable, OSError) as error:
                logger.warning(
                    "%s; trying again in %d seconds", error, _JOURNAL_RETRY, exc_info=isinstance(error, OSError)
                )
                self._stopping.wait(_JOURNAL_RETRY)
            except BaseException:
                logger.critical("The worker has died", exc_info=True)
                self._on_death()
                raise

    def _work(self) -> None:
        self._last_round = now = clock.now()
        if schedule.in_burst(self._reconciler.journal.arrival_span(), now, self._reconciler.config):
            return
        if now >= self._next_maintenance:
            self._next_maintenance = now + HOUR
            self._reconciler.maintain(now)
        self._reconciler.step(now)
        metrics.LAST_PASS.set_to_current_time()

    def _comments(self, comments: CommentReconciler) -> None:
        with self._readers:
            if not self._stopping.is_set():
                comments.read()
                comments.update_issue()

    def _pulse(self) -> None:
        journal, now = self._reconciler.journal, clock.now()
        journal.beat(now)
        self._last_beat = now
        for state, count in journal.counts().items():
            metrics.INCIDENTS.labels(state.value).set(count)
        metrics.OLDEST_WORK.set(max(now - (journal.waiting_since() or now), 0) / SECOND)
