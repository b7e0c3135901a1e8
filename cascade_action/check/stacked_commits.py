"""The commit of a stacked repair, and how a later run tells that nobody has amended it or pushed on top.

With the default settings it makes the commit again: the same parent, files and time give the same id. One that is
signed, formatted, or made under settings that may change cannot be made again, so its message names its own tree.
"""

import re
from email import message_from_bytes
from email.utils import parsedate_to_datetime

from cascade_action.forge.hosted_repo import HostedRepo
from cascade_action.model.patch import Patch
from cascade_action.model.pull_request import COMMIT_AUTHOR, PullRequest
from cascade_action.util import clock
from cascade_action.util.digest import digest

_TRAILER = re.compile(r"^Cascade-Repair: (?P<tree>\w+) (?P<source>\w+)$", re.MULTILINE)


class StackedCommits:
    def __init__(self, remote: HostedRepo, pull: PullRequest) -> None:
        self._remote, self._checkout = remote, remote.checkout
        self._parent = pull.head
        self._message = f"Repair what pull request {pull.number} would break"

    def make(self, patch: Patch, plain: Patch) -> str:
        """`plain` is the patch before it was formatted."""
        repo, message = self._remote.config, self._message
        if repo.forge.app or repo.format_command or repo.commit_prefix or repo.commit_author != COMMIT_AUTHOR:
            message += f"\n\nCascade-Repair: {self._tree(patch)} {self._source(patch, plain)}"
        return self._remote.commit(self._parent, patch.edits, message, clock.now())

    def is_current(self, head: str, patch: Patch, plain: Patch) -> bool:
        """Whether an untouched commit is this repair, though a formatter may not write the same twice."""
        if self._checkout.parent(head) != self._parent:
            return False
        trailer = _TRAILER.search(self._checkout.message(head))
        is_same_source = trailer is not None and trailer["source"] == self._source(patch, plain)
        return is_same_source or self._checkout.tree(head) == self._tree(patch)

    def is_untouched(self, head: str) -> bool:
        checkout = self._checkout
        if not checkout.has(f"{head}~") or checkout.has(f"{head}^2"):
            return False
        if trailer := _TRAILER.search(checkout.message(head)):
            return trailer["tree"] == checkout.tree(head)
        files, changed = checkout.files(head), checkout.changed_paths(f"{head}~", head)
        if not changed or not all(path in files for path in changed):
            return False
        contents = {path: files[path] for path in changed}
        return head == checkout.commit(f"{head}~", contents, self._message, self._time_of(head))

    def _tree(self, patch: Patch) -> str:
        return self._checkout.tree(self._remote.commit(self._parent, patch.edits, self._message, 0))

    def _source(self, patch: Patch, plain: Patch) -> str:
        """A digest of what the formatter was given, and of how far it succeeded."""
        trouble = bool(patch.unformatted.failure), [path for path, _ in patch.unformatted.files]
        return digest(self._tree(plain), self._remote.config.format_command, trouble)

    def _time_of(self, commit: str) -> int:
        date = message_from_bytes(self._checkout.patch(commit))["Date"]
        return int(parsedate_to_datetime(date).timestamp()) * clock.SECOND
