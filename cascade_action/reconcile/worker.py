"""Runs passes: on a thread beside the daemon, or on demand for `replay` and `sync`."""

import logging
import threading
from collections.abc import Callable

from cascade_action.catalog.protocol import Catalog
from cascade_action.config.settings import Config
from cascade_action.errors import CascadeError, Unavailable
from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.impact import load_rules
from cascade_action.journal import Journal
from cascade_action.language_model import suggester
from cascade_action.reconcile import schedule
from cascade_action.reconcile.hearing import hear_drift, hear_events
from cascade_action.reconcile.steps import Pass, Setting
from cascade_action.util import clock, metrics
from cascade_action.util.clock import DAY, HOUR, SECOND

logger = logging.getLogger("datahub_actions.cascade")

HEARTBEAT = 15 * SECOND
_POLL = 0.5  # seconds
_JOURNAL_RETRY = 5.0
_GRACE = 15.0  # for a pass to end on shutdown; cutting it short loses nothing


class Reconciler:
    def __init__(self, config: Config, journal: Journal, catalog: Catalog) -> None:
        remotes = [HostedRepo(repo, config) for repo in config.repos]
        self._setting = Setting(config, journal, catalog, remotes, load_rules(config.risk_rules), suggester(config))
        self.config = config
        self.journal = journal

    def step(self, now: int) -> None:
        """Does what is due at `now`, unless another process is at work already."""
        with self.journal.claim(wait=False) as claimed:
            if claimed:
                hear_events(self.journal, now)
                due = self.journal.agenda().first_due
                if self._has_settled(now) or (due is not None and due <= now) or self.journal.instructions():
                    Pass(self._setting, now, everything=False).run()

    def settle(self, now: int) -> None:
        """Works only on what has settled by `now`: a replayed month has no use for its timers."""
        with self.journal.claim(wait=True):
            hear_events(self.journal, now)
            while self._has_settled(now):
                Pass(self._setting, now, everything=False).run()

    def drain(self, now: int) -> None:
        """Settles and tries everything, once. What is blocked stays so: this ends rather than wait."""
        with self.journal.claim(wait=True):
            while self.journal.arrivals(1):
                hear_events(self.journal, now)
            now = max(now, (self.journal.agenda().last_heard or 0) + schedule.settle_time(self.config))
            Pass(self._setting, now, everything=True).run()
            while self.journal.agenda().first_heard is not None:
                Pass(self._setting, now, everything=False).run()

    def sync(self, now: int) -> None:
        with self.journal.claim(wait=True):
            self._keep_house(now)
            Pass(self._setting, now, everything=True).run()

    def keep_house(self, now: int) -> None:
        with self.journal.claim(wait=False) as claimed:
            if claimed:
                self._keep_house(now)

    def _keep_house(self, now: int) -> None:
        hear_events(self.journal, now)  # first, or a change whose event is waiting would pass for a lost one
        with self.journal.transaction() as transaction:
            transaction.prune(closed_before=now - round(self.config.retention_days * DAY))
        try:
            hear_drift(self.journal, self._setting.catalog, now, self.config.watches)
        except CascadeError as error:
            logger.warning("The tracked schemas could not be compared with the catalog: %s", error)

    def _has_settled(self, now: int) -> bool:
        batch = schedule.next_batch(self.journal.agenda(), self.config)
        return batch is not None and batch <= now


class Worker:
    """The daemon's threads: one reconciles, and one shows that the process lives while a pass takes its time."""

    def __init__(self, reconciler: Reconciler, on_death: Callable[[], None]) -> None:
        self._reconciler = reconciler
        self._on_death = on_death
        self._stopping = threading.Event()
        self._housekeeping = clock.now() + HOUR
        self._threads = [
            self._thread("worker", self._work, _POLL),
            self._thread("pulse", self._pulse, HEARTBEAT / SECOND),
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> bool:
        """Returns whether the threads have ended."""
        self._stopping.set()
        for thread in self._threads:
            thread.join(_GRACE)
        return not any(thread.is_alive() for thread in self._threads)

    def _thread(self, name: str, task: Callable[[], None], pause: float) -> threading.Thread:
        # A daemon thread, because the framework does not always call `close`, and would then never exit.
        return threading.Thread(target=self._repeat, args=(task, pause), name=f"cascade-{name}", daemon=True)

    def _repeat(self, task: Callable[[], None], pause: float) -> None:
        while not self._stopping.is_set():
            try:
                task()
                self._stopping.wait(pause)
            except (Unavailable, OSError) as error:
                logger.warning("%s; trying again in %d seconds", error, _JOURNAL_RETRY)
                self._stopping.wait(_JOURNAL_RETRY)
            except BaseException:
                logger.critical("The worker has died", exc_info=True)
                self._on_death()
                raise

    def _work(self) -> None:
        now = clock.now()
        if schedule.is_pouring(self._reconciler.journal.arrival_span(), now, self._reconciler.config):
            return
        if now >= self._housekeeping:
            self._housekeeping = now + HOUR
            self._reconciler.keep_house(now)
        self._reconciler.step(now)
        metrics.LAST_PASS.set_to_current_time()

    def _pulse(self) -> None:
        journal, now = self._reconciler.journal, clock.now()
        journal.beat(now)
        for state, count in journal.counts().items():
            metrics.INCIDENTS.labels(state.value).set(count)
        metrics.OLDEST_WORK.set(max(now - (journal.waiting_since() or now), 0) / SECOND)
