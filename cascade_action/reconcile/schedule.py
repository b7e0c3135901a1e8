"""When work is due: settling, the regular look at open incidents, and back-off after a failure. Pure."""

from cascade_action.config.settings import Config
from cascade_action.journal.store import Agenda
from cascade_action.util.clock import HOUR, MINUTE, SECOND

SECOND_LOOK = 10 * MINUTE  # by then the lineage index has caught up with the event
_PATIENCE = 10  # times `settle_seconds`: the longest that a quiet dataset waits for the others
_FIRST_RETRY = 30 * SECOND
_LULL = SECOND // 10
_LONGEST_BURST = 30 * SECOND


def settle_time(config: Config) -> int:
    return round(config.settle_seconds * SECOND)


def is_pouring(arrivals: tuple[int, int] | None, now: int, config: Config) -> bool:
    """While a burst comes in, the worker leaves the interpreter to it for a while. Nothing could settle anyway."""
    if arrivals is None:
        return False
    oldest, newest = arrivals
    return now - newest < _LULL and now - oldest < min(settle_time(config), _LONGEST_BURST)


def next_batch(agenda: Agenda, config: Config) -> int | None:
    """An ingestion run changes tables one after another. Waiting for all to be quiet gives one pull request."""
    if agenda.first_heard is None or agenda.last_heard is None:
        return None
    settle = settle_time(config)
    return min(agenda.last_heard + settle, agenda.first_heard + _PATIENCE * settle)


def next_look(now: int, config: Config) -> int:
    """Rounded up to a shared tick, so that open incidents are looked at together."""
    period = max(round(config.sync_seconds * SECOND), 1)
    return (now // period + 1) * period


def back_off(now: int, failures: int, retry_after: float | None = None) -> int:
    wait = min(_FIRST_RETRY * 2 ** min(failures - 1, 10), HOUR)
    return now + max(int(wait), round((retry_after or 0) * SECOND))
