"""Works through recorded events on their own clock, so that a month settles as it did, in seconds."""

from cascade_action.journal import Reject
from cascade_action.lifecycle import schedule
from cascade_action.reconcile.intake import reject
from cascade_action.reconcile.worker import Reconciler


class Replay:
    def __init__(self, reconciler: Reconciler) -> None:
        self._reconciler = reconciler
        self._settle = schedule.settle_time(reconciler.config)
        self._stepped = 0
        self.now = 0

    def advance(self, time: int) -> int:
        """Does the work that would have been done before an event at `time`, and returns the time then."""
        if self.now == 0:
            self._stepped = time
        elif time > self.now and time >= self._stepped + self._settle:
            self._reconciler.settle(min(time, self.now + self._settle))
            self._stepped = time
        self.now = max(self.now, time)
        return self.now

    def unreadable(self, origin: str, problem: str, text: str) -> None:
        reject(self._reconciler.journal, Reject(self.now, origin, problem, text))

    def finish(self) -> None:
        self._reconciler.drain(self.now)
