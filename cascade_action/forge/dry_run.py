"""The forge of a dry run: what would be pushed and opened is kept in `state_dir`, and the remote is only read."""

import logging
from collections.abc import Mapping
from pathlib import Path

from cascade_action.errors import Conflict
from cascade_action.forge.local import LocalForge
from cascade_action.forge.protocol import Forge
from cascade_action.git.checkout import Checkout
from cascade_action.model.comment import Comment
from cascade_action.model.pull_request import PullRequest, PullState

logger = logging.getLogger("datahub_actions.cascade")

# One file holds a branch's commit id and, after a newline, its git objects; the checkout is a cache and may lose them.
_HEAD = ".head"


class DryRunForge(LocalForge):
    """Knows only its own planned branches. `real` is asked for nothing but reads."""

    _state = PullState.PLANNED

    def __init__(self, checkout: Checkout, folder: Path, base: str, real: Forge) -> None:
        super().__init__(checkout, folder, base)
        self._real = real

    def heads(self) -> Mapping[str, str]:
        return {branch: head for branch in self._files.branches(_HEAD) if (head := self._head(branch))}

    def push(self, branch: str, commit: str, expected: str | None) -> None:
        self._require(branch, expected, commit)
        self._files.ensure(branch, ".patch", self._checkout.patch(commit))
        self._files.ensure(branch, _HEAD, f"{commit}\n".encode() + self._checkout.pack(commit))

    def delete(self, branch: str, expected: str) -> None:
        self._require(branch, expected, None)
        for suffix in (".md", ".patch", _HEAD):
            self._files.remove(branch, suffix)

    def get(self, number: int) -> PullRequest:
        return self._real.get(number)

    def head_ref(self, number: int) -> str:
        return self._real.head_ref(number)

    def discussion(self, pull: PullRequest, topic: str) -> tuple[str, list[Comment]]:
        return self._real.discussion(pull, topic)

    def may_write(self, comment: Comment) -> bool:
        return self._real.may_write(comment)

    def ensure_reply(self, comment: Comment, body: str) -> None:
        logger.info("Reply to %s: %s", comment.url, body)

    def probe(self) -> list[str]:
        return self._real.probe()

    def _head(self, branch: str) -> str | None:
        record = self._files.read(branch, _HEAD)
        if not record:
            return None
        line, _, pack = record.partition(b"\n")
        commit = line.decode(errors="replace")
        if not self._checkout.has(commit):
            self._checkout.unpack(pack)
        return commit

    def _require(self, branch: str, *heads: str | None) -> None:
        if self._head(branch) not in heads:
            raise Conflict(f"the planned branch {branch} is not where it was expected")
