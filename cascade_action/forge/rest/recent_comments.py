"""A repository's comments since some time, kept up to date by asking only for what has changed."""

import threading
from collections.abc import Callable

from cascade_action.forge.rest.replies import IssueComment
from cascade_action.util.clock import MINUTE, SECOND, iso_time

# Times are in whole seconds, and a comment may be listed later than one that was written after it.
_OVERLAP = MINUTE


class RecentComments:
    """A cache of comments. Its cursor moves only by the forge's own times, so an idle poll can reuse its ETag."""

    def __init__(self, changed_since: Callable[[str], list[IssueComment]]) -> None:
        self._changed_since = changed_since
        self._lock = threading.Lock()
        self._comments: dict[int, IssueComment] = {}
        self._start: int | None = None  # `_comments` has all that were written since
        self._cursor = 0  # and all changes up to here

    def since(self, start: int) -> list[IssueComment]:
        with self._lock:
            is_covered = self._start is not None and start >= self._start
            cursor = self._cursor if is_covered else max(0, start - SECOND)
            changed = self._changed_since(iso_time(cursor).replace("+00:00", "Z"))
            # One that is newer than the cursor and no longer listed was deleted.
            older = [comment for comment in self._comments.values() if is_covered and comment.updated <= cursor]
            self._comments = {comment.id: comment for comment in [*older, *changed] if comment.created >= start}
            self._start, self._cursor = start, max([cursor, *(comment.updated - _OVERLAP for comment in changed)])
            return list(self._comments.values())
