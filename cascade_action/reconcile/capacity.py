"""How many tasks one process works on at once."""

from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

from cascade_action.reconcile.tasks import Fetch


class Job(NamedTuple):
    """A task that runs, or waits to."""

    kind: str
    host: str  # of the repository's remote
    started: float  # by the monotonic clock


def has_room(new: Job, running: Iterable[Job], limit: int, stalled_after: float) -> bool:
    """Each kind of task has room of its own, so that long builds keep no repository from being read.

    A fetch that has stalled gives up its place, or a few hanging remotes would stop all others. It still counts
    against its host, which gets twice the limit.
    """
    alike = [each for each in running if each.kind == new.kind]
    if new.kind != Fetch.__name__:
        return len(alike) < limit
    recent = sum(new.started - each.started < stalled_after for each in alike)
    return recent < limit and sum(each.host == new.host for each in alike) < 2 * limit


def host_of(url: str) -> str:
    """With any user and port; empty for a path. Git also takes `git@example.com:acme/shop`."""
    return urlsplit(url).netloc if "://" in url else url.partition("/")[0].partition(":")[0]
